import { Badge, Box, Button, Group, Stack } from "@mantine/core";
import { api } from "@/api/client";
import type { GalleryItem, Project } from "@/api/types";
import { usePages } from "@/api/usePages";
import { projectKey } from "@/projects/queries";
import { IN_HEADING, MAIN } from "@/shell/FormDialog";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { moment } from "@/shell/wording";
import { classColour } from "@/workbench/outlines/classColours";
import { Picture } from "../Picture";
import { PageButton } from "../pages";
import { describeAnswer, SOURCES } from "./wording";

interface Props {
  project: Project;
  label: GalleryItem;
}

export function LabelPicture({ project, label: { images, tile, objects } }: Props) {
  const marks = objects.map(({ outline, class_name }) => ({
    outline,
    colour: classColour(project.classes, class_name),
  }));
  return <Picture images={images} window={[tile.x, tile.y, tile.width, tile.height]} marks={marks} />;
}

export function LabelDetails({
  project,
  label,
  narrow,
}: Props & { narrow(filter: string, id: number): void }) {
  const { tile } = label;
  const history = usePages(
    [...projectKey(project.id), "labels", tile.id],
    (after) =>
      api.GET("/api/v1/projects/{project_id}/labels", {
        params: { path: { project_id: project.id }, query: { tile_id: tile.id, after, limit: 5 } },
      }),
    false,
  );
  const alike = [
    ["scene", tile.scene_id, "All in this scene"],
    ["round", label.round_id, "All in this round"],
    ["user", label.user_id, `All by ${label.user_name}`],
  ] as const;
  return (
    <Stack gap="sm">
      <Box w="100%" maw={380 * label.images.length} mx="auto">
        <LabelPicture project={project} label={label} />
      </Box>
      <Paged pages={history} empty={null}>
        {(revisions) => (
          <Rows
            items={revisions}
            columns={{
              revision: ({ revision, conflict, second_opinion }) =>
                conflict ? (
                  <Badge color="red">Conflict: {conflict}</Badge>
                ) : second_opinion ? (
                  "Second opinion"
                ) : (
                  revision
                ),
              answer: describeAnswer,
              source: ({ source }) => SOURCES[source],
              stored: ({ created_at }) => moment(created_at),
            }}
          />
        )}
      </Paged>
      <Group gap="xs">
        {alike.map(
          ([filter, id, text]) =>
            id && (
              <Button key={filter} {...IN_HEADING} maw={180} onClick={() => narrow(filter, id)}>
                {text}
              </Button>
            ),
        )}
        <PageButton project={project} to={`/label/tiles/${tile.id}`} look={{ ...MAIN, ml: "auto" }}>
          Open to correct
        </PageButton>
      </Group>
    </Stack>
  );
}
