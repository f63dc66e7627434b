import { Badge, Button, Group, NumberInput, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { flushSync } from "react-dom";
import { navigate } from "wouter/use-browser-location";
import { api, inProject } from "@/api/client";
import type { Project, ProjectChange } from "@/api/types";
import { useChange } from "@/api/useChange";
import { GuideField, listed, NameField } from "@/projects/DescriptionFields";
import { KINDS } from "@/projects/kinds";
import { LearningFields, learningIn } from "@/projects/LearningFields";
import { Aside, Card, Figures } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { type Fields, Form, WHOLE_NUMBER } from "@/shell/Form";
import { FormDialog } from "@/shell/FormDialog";
import { distance } from "@/shell/wording";
import { Columns, type Standing } from "../pages";

function patch(project: Project, body: ProjectChange) {
  return api.PATCH("/api/v1/projects/{project_id}", { ...inProject(project.id), body });
}

export function SettingsPage({ project, status }: Standing) {
  const empty = Object.values(status.scenes).every((count) => count === 0);
  return (
    <Columns
      side={
        <>
          {project.kind === "objects" && <ClassesCard project={project} />}
          <TilesCard project={project} empty={empty} />
          {empty && <DeleteCard project={project} />}
        </>
      }
    >
      <SavedCard
        title="Name and guide"
        project={project}
        read={(fields) => ({ name: fields.text("name"), guide: fields.text("guide") })}
      >
        <NameField name={project.name} />
        <GuideField guide={project.guide} />
      </SavedCard>
      <SavedCard title="Advanced" project={project} read={learningIn}>
        <LearningFields {...project} />
      </SavedCard>
    </Columns>
  );
}

interface SavedCardProps {
  title: string;
  project: Project;
  read(fields: Fields): ProjectChange;
  children: ReactNode;
}

function SavedCard({ title, project, read, children }: SavedCardProps) {
  const save = useChange((fields: Fields) => patch(project, read(fields)));
  return (
    <Card title={title}>
      <div onInput={save.reset}>
        <Form onSubmit={save.mutate}>
          {children}
          <Failure error={save.error} />
          <Group justify="flex-end">
            <Aside>
              <span role="status">{save.isSuccess && "Saved"}</span>
            </Aside>
            <Button type="submit" variant="default" loading={save.isPending}>
              Save
            </Button>
          </Group>
        </Form>
      </div>
    </Card>
  );
}

function ClassesCard({ project }: { project: Project }) {
  const add = (
    <FormDialog
      opener="Add classes"
      title="New classes"
      confirm="Add"
      request={(fields) =>
        patch(project, { classes: [...project.classes, ...listed(fields.text("classes"))] })
      }
    >
      <TextInput
        name="classes"
        label="Names"
        description="With commas between them."
        required
        data-autofocus
      />
      <Aside>
        A class cannot be renamed or removed. Tiles that are already labelled say nothing about a new one.
      </Aside>
    </FormDialog>
  );
  return (
    <Card title="Classes" actions={add}>
      <Group gap="xs">
        {project.classes.map((name) => (
          <Badge key={name} color="gray" size="lg" title={name}>
            {name}
          </Badge>
        ))}
      </Group>
    </Card>
  );
}

function TilesCard({ project, empty }: { project: Project; empty: boolean }) {
  const change = empty && (
    <FormDialog
      opener="Change tiles"
      title="Tiles"
      confirm="Save"
      request={(fields) =>
        patch(project, { tile_size: fields.number("size"), resolution: fields.numberOrNull("resolution") })
      }
    >
      <NumberInput
        {...WHOLE_NUMBER}
        name="size"
        label="Tile size, in pixels"
        defaultValue={project.tile_size}
        data-autofocus
      />
      <NumberInput
        name="resolution"
        label="Working resolution, in metres a pixel"
        placeholder="Each scene's own"
        allowNegative={false}
        step={0.1}
        defaultValue={project.resolution ?? ""}
      />
    </FormDialog>
  );
  return (
    <Card title="Tiles" actions={change}>
      <Figures
        size="md"
        of={{
          Kind: KINDS[project.kind].name,
          Size: `${project.tile_size} px`,
          "Working resolution": project.resolution ? distance(project.resolution) : "Each scene's own",
        }}
      />
      <Aside>Size and resolution are fixed once the project has a scene.</Aside>
    </Card>
  );
}

function DeleteCard({ project }: { project: Project }) {
  async function remove() {
    const reply = await api.DELETE("/api/v1/projects/{project_id}", inProject(project.id));
    // Leaves before the refresh, which would ask for the project again.
    if (reply.response.ok) flushSync(() => navigate("/"));
    return reply;
  }
  return (
    <Card
      title="Delete"
      actions={
        <FormDialog
          opener="Delete project"
          title={`Delete ${project.name}?`}
          confirm="Delete"
          destructive
          request={remove}
        >
          <Text size="sm">Its settings, members and uploads go with it.</Text>
        </FormDialog>
      }
    >
      <Aside>A project can be deleted until it has a scene.</Aside>
    </Card>
  );
}
