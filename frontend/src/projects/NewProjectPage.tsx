import { Button, Checkbox, Group, NumberInput, Radio, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { Link, Redirect } from "wouter";
import { api } from "@/api/client";
import type { Project } from "@/api/types";
import { useChange } from "@/api/useChange";
import { Aside, Card } from "@/shell/Card";
import { Disclosure } from "@/shell/Disclosure";
import { Failure } from "@/shell/Failure";
import { type Fields, Form, WHOLE_NUMBER } from "@/shell/Form";
import { Shell } from "@/shell/Shell";
import { GuideField, listed, NameField } from "./DescriptionFields";
import { KINDS } from "./kinds";
import { LearningFields, learningIn } from "./LearningFields";

/** Files are uploaded to a project, so it is created first. The rest of the flow is on its page for adding scenes. */
export function NewProjectPage() {
  const [kind, setKind] = useState<Project["kind"]>("objects");
  const create = useChange((fields: Fields) =>
    api.POST("/api/v1/projects", {
      body: {
        name: fields.text("name"),
        kind,
        classes: kind === "objects" ? listed(fields.text("classes")) : null,
        guide: fields.text("guide"),
        seed: fields.number("seed"),
        synthetic: fields.checked("synthetic"),
        ...learningIn(fields),
      },
    }),
  );
  if (create.data) return <Redirect to={`/projects/${create.data.id}/scenes/add`} replace />;
  return (
    <Shell title="New project" narrow>
      <Card title="What will analysts label?" actions={<Aside>Step 1 of 2</Aside>}>
        <Form onSubmit={create.mutate}>
          <NameField />
          <KindChoice kind={kind} onChange={setKind} />
          {kind === "objects" && (
            <TextInput
              name="classes"
              label="Classes"
              description="With commas between them. More can be added later."
              defaultValue="aircraft"
              required
            />
          )}
          <GuideField />
          <Advanced kind={kind} />
          <Failure error={create.error} />
          <Group justify="flex-end" gap="xs">
            <Button component={Link} href="/" variant="default">
              Cancel
            </Button>
            <Button type="submit" loading={create.isPending}>
              Continue to imagery
            </Button>
          </Group>
        </Form>
      </Card>
    </Shell>
  );
}

function KindChoice({ kind, onChange }: { kind: Project["kind"]; onChange(kind: Project["kind"]): void }) {
  return (
    <Radio.Group label="Kind" value={kind} onChange={(chosen) => onChange(chosen as Project["kind"])}>
      <SimpleGrid cols={{ base: 1, xs: 2 }} mt={4}>
        {Object.entries(KINDS).map(([value, { Icon, name, purpose }]) => (
          <Radio.Card key={value} value={value} p="sm">
            <Group wrap="nowrap" align="flex-start" gap="sm" h="100%">
              <Radio.Indicator />
              <div style={{ flex: 1 }}>
                <Text size="sm" fw={600}>
                  {name}
                </Text>
                <Aside>{purpose}</Aside>
              </div>
              <Icon size={20} color="var(--chart-line)" />
            </Group>
          </Radio.Card>
        ))}
      </SimpleGrid>
    </Radio.Group>
  );
}

function Advanced({ kind }: { kind: Project["kind"] }) {
  return (
    <Disclosure summary="Advanced">
      <LearningFields key={kind} kind={kind} strategy="auto" network="default" />
      <NumberInput
        {...WHOLE_NUMBER}
        name="seed"
        label="Seed"
        description="For choosing tiles and for training."
        defaultValue={0}
      />
      <Checkbox
        name="synthetic"
        label="The imagery is synthetic"
        description="Marks the project, so that nobody takes its scores for real ones."
      />
    </Disclosure>
  );
}
