import { Button, Group, Modal, Text, UnstyledButton } from "@mantine/core";
import { X } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import type { GalleryItem, Project } from "@/api/types";
import { usePages } from "@/api/usePages";
import { projectKey } from "@/projects/queries";
import { hasRole } from "@/projects/roles";
import { Aside, Card } from "@/shell/Card";
import { Paged } from "@/shell/Paged";
import { useFilters } from "@/shell/useFilters";
import { ExportMenu } from "../exports/ExportMenu";
import { Gallery } from "../Picture";
import { PageButton, type Standing } from "../pages";
import { SuggestDialog } from "./actions";
import { LabelDetails, LabelPicture } from "./LabelDetails";
import { describeLabel, SOURCES } from "./wording";

const ANSWERS: Record<Project["kind"], Partial<Record<GalleryItem["answer"], string>>> = {
  objects: { outlined: "Outlined", skipped: "Skipped" },
  change: { changed: "Changed", unchanged: "Unchanged", skipped: "Skipped" },
};

export function LabelsPage({ project, status }: Standing) {
  const filters = useFilters();
  const answer = filters.choice("answer", "Answer", ANSWERS[project.kind]);
  const className = filters.choice(
    "class",
    "Class",
    Object.fromEntries(project.classes.map((name) => [name, name])),
  );
  const source = filters.choice("source", "Source", SOURCES);
  const role = filters.choice("role", "Ground", { pool: "Pool", evaluation: "Evaluation" });
  const query = {
    answer: answer.value,
    class_name: className.value,
    source: source.value,
    role: role.value,
    user_id: filters.id("user"),
    round_id: filters.id("round"),
    scene_id: filters.id("scene"),
    limit: project.kind === "objects" ? 21 : 20,
  };
  // Not polled: pictures that move while they are being looked at cannot be reviewed.
  const pages = usePages(
    [...projectKey(project.id), "gallery", query],
    (after) =>
      api.GET("/api/v1/projects/{project_id}/gallery", {
        params: { path: { project_id: project.id }, query: { ...query, after } },
      }),
    false,
  );
  const [opened, setOpened] = useState<GalleryItem>();
  const first = pages.items?.[0];
  const narrowed = {
    user: `By ${first?.user_name ?? "one user"}`,
    round: "In one round",
    scene: `In ${first?.scene_name ?? "one scene"}`,
  };
  const admin = hasRole(project, "admin");
  const actions = (
    <>
      {admin && project.kind === "change" && <SuggestDialog project={project} status={status} />}
      {admin && (
        <PageButton project={project} to="/labels/import">
          Import
        </PageButton>
      )}
      <ExportMenu project={project} />
    </>
  );
  return (
    <Card title="Labels" actions={actions}>
      <Group gap="xs">
        {answer.menu}
        {project.kind === "objects" && className.menu}
        {source.menu}
        {role.menu}
        {Object.entries(narrowed).map(
          ([name, text]) =>
            filters.id(name) && (
              <Button
                key={name}
                size="xs"
                variant="light"
                maw={260}
                rightSection={<X size={14} />}
                onClick={() => filters.set(name, null)}
              >
                {text}
              </Button>
            ),
        )}
      </Group>
      <Paged
        pages={pages}
        empty={filters.active ? "No label matches." : "Labels appear here as they are made, newest first."}
      >
        {(labels) => (
          <Gallery least={project.kind === "objects" ? 150 : 210}>
            {labels.map((label) => (
              <UnstyledButton key={label.id} onClick={() => setOpened(label)}>
                <LabelPicture project={project} label={label} />
                <Text span display="block" size="sm" fw={500} mt={4}>
                  {describeLabel(label)}
                </Text>
                <Aside span display="block" size="xs" truncate>
                  {label.source === "import" || !label.user_name ? SOURCES[label.source] : label.user_name} ·{" "}
                  {label.scene_name}
                </Aside>
              </UnstyledButton>
            ))}
          </Gallery>
        )}
      </Paged>
      <Modal
        opened={opened !== undefined}
        onClose={() => setOpened(undefined)}
        size={680}
        title={opened && `${describeLabel(opened)} · ${opened.scene_name}`}
      >
        {opened && (
          <LabelDetails
            project={project}
            label={opened}
            narrow={(name, id) => {
              filters.set(name, id);
              setOpened(undefined);
            }}
          />
        )}
      </Modal>
    </Card>
  );
}
