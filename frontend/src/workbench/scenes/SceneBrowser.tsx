import { Badge, Button, Card, Container, Group, Image, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, bodyOf } from "@/api/client";
import type { Project, Scene } from "@/api/types";
import { Failure } from "@/shell/Failure";
import { counted, sentenceCase } from "@/shell/wording";
import { sceneAddress } from "../addresses";
import { Header } from "../frame/Header";

const PAGE_SIZE = 30;
const TYPING_MS = 200;

export function SceneBrowser({ project }: { project: Project }) {
  const [typed, setTyped] = useState("");
  const [name] = useDebouncedValue(typed.trim(), TYPING_MS);
  const pages = useInfiniteQuery({
    queryKey: ["scene browser", project.id, name],
    queryFn({ pageParam: after }) {
      const query = { name: name || undefined, state: "ready" as const, after, limit: PAGE_SIZE };
      return bodyOf(
        api.GET("/api/v1/projects/{project_id}/scenes", {
          params: { path: { project_id: project.id }, query },
        }),
      );
    },
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
  });
  const scenes = pages.data?.pages.flatMap((page) => page.items);

  return (
    <>
      <Header project={project} place="scenes" />
      <Container component="main" size={1400} py="lg">
        <Group justify="space-between" mb="md">
          <Text c="dimmed" size="sm">
            Open a scene to see what is labelled in it, and to label any of its tiles.
          </Text>
          <TextInput
            type="search"
            aria-label="Find a scene by name"
            placeholder="Find a scene"
            w={260}
            maxLength={100}
            leftSection={<Search size={16} />}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        </Group>
        <Failure error={pages.error} />
        {scenes?.length === 0 && (
          <Text role="status" ta="center" c="dimmed" py={80}>
            {name ? "No scene has that in its name." : "No scene is ready yet."}
          </Text>
        )}
        <SimpleGrid cols={{ base: 2, sm: 3, md: 5 }}>
          {scenes?.map((scene) => (
            <SceneCard key={scene.id} project={project} scene={scene} />
          ))}
        </SimpleGrid>
        {pages.hasNextPage && (
          <Button
            variant="default"
            display="block"
            mx="auto"
            mt="lg"
            loading={pages.isFetchingNextPage}
            onClick={() => pages.fetchNextPage()}
          >
            Show more
          </Button>
        )}
      </Container>
    </>
  );
}

function SceneCard({ project, scene }: { project: Project; scene: Scene }) {
  return (
    <Card component={Link} href={sceneAddress(project.id, scene.id)} withBorder padding="sm">
      <Card.Section bg="dark.8">
        <Image src={scene.thumbnail} h={180} loading="lazy" alt="" />
      </Card.Section>
      <Text size="sm" fw={600} mt="xs" truncate title={scene.name}>
        {scene.name}
      </Text>
      <Group justify="space-between" h={20} wrap="nowrap">
        <Text size="xs" c="dimmed">
          {counted(scene.tiles, "tile")}
        </Text>
        {scene.role !== "pool" && <Badge color="gray">{sentenceCase(scene.role)}</Badge>}
      </Group>
    </Card>
  );
}
