import { Button, Center, Group, Loader, Modal, SimpleGrid, Text, UnstyledButton } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { describeFailure } from "@/api/ApiError";
import { api, bodyOf } from "@/api/client";
import { useActionKeys } from "../keys/actions";
import { KeyCap } from "../keys/KeyCap";
import { Toned } from "../map/DisplayControls";
import { TilePictures } from "../map/TilePictures";
import { fetchTile, inTile } from "../queue/visits";
import type { TileView } from "../types";
import type { Bench } from "../useBench";

/** "More like this": the unlabelled tiles that look most alike to the model. */
export function SimilarTiles({ bench, like, close }: { bench: Bench; like: TileView; close(): void }) {
  const { project, display } = bench;
  const { data: views, error } = useQuery({
    queryKey: ["similar tiles", like.tile.id],
    async queryFn() {
      const tiles = await bodyOf(
        api.GET("/api/v1/projects/{project_id}/tiles/{tile_id}/similar", inTile(project.id, like.tile.id)),
      );
      return Promise.all(tiles.map(({ id }) => fetchTile(project.id, id)));
    },
    gcTime: 0,
    staleTime: Number.POSITIVE_INFINITY,
  });
  function label(chosen: TileView[]) {
    close();
    bench.open(chosen.map(({ tile }) => tile.id));
  }
  useActionKeys([
    { label: "Label them all", keys: ["Enter"], disabled: !views?.length, run: () => label(views ?? []) },
  ]);

  const nothing = error ? describeFailure(error) : views?.length === 0 && "No unlabelled pool tile is left.";
  return (
    <Modal opened onClose={close} title="More like this" size={project.kind === "objects" ? 800 : 1100}>
      {/* Holds the focus, so that Enter does not press the close button. */}
      <div data-autofocus tabIndex={-1} style={{ outline: "none" }} />
      {nothing ? (
        <Text role="alert">{nothing}</Text>
      ) : views ? (
        <Toned display={display}>
          <SimpleGrid cols={4} spacing="xs">
            {views.map((view, index) => (
              <UnstyledButton
                key={view.tile.id}
                aria-label={`Label match ${index + 1}, in ${view.scene.name}`}
                onClick={() => label([view])}
              >
                <TilePictures
                  scene={display.asChosen(view.scene)}
                  tile={view.tile}
                  margin={project.kind === "objects" ? 0 : undefined}
                />
              </UnstyledButton>
            ))}
          </SimpleGrid>
          <Group justify="space-between" mt="md">
            <Text size="sm" c="dimmed">
              Nearest first. Click one to label it; each label spends budget.
            </Text>
            <Button onClick={() => label(views)} rightSection={<KeyCap name="Enter" />}>
              Label all {views.length}
            </Button>
          </Group>
        </Toned>
      ) : (
        <Center h={200}>
          <Loader size="sm" role="status" aria-label="Searching" />
        </Center>
      )}
    </Modal>
  );
}
