import { Button, Loader, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { Hourglass } from "lucide-react";
import { Link } from "wouter";
import { useOutbox } from "@/outbox/OutboxProvider";
import type { Bench } from "../useBench";

export function EmptyQueue({ bench: { project, queue } }: { bench: Bench }) {
  const { refused } = useOutbox();
  const { offered, trouble } = queue.state;
  const heldUp = offered?.leases.some(({ tile }) => refused.some(({ label }) => label.tile_id === tile.id));
  const reason = trouble ?? (heldUp ? "Your tiles have refused labels." : offered?.waiting?.message);
  return (
    <Stack
      pos="absolute"
      inset={0}
      align="center"
      justify="center"
      gap="sm"
      p="xl"
      bg="var(--page-background)"
    >
      {reason ? (
        <>
          <ThemeIcon variant="light" size={52} radius="xl">
            <Hourglass size={24} />
          </ThemeIcon>
          <Title order={2} size="h4">
            No tile to label right now
          </Title>
          <Text role="status" ta="center" maw={480}>
            {reason}
          </Text>
          <Text size="sm" c="dimmed">
            The next tile will appear here by itself.
          </Text>
          <Button component={Link} href={`/projects/${project.id}`} variant="default" mt="xs">
            See the project
          </Button>
        </>
      ) : (
        <Loader size="sm" role="status" aria-label="Fetching tiles" />
      )}
    </Stack>
  );
}
