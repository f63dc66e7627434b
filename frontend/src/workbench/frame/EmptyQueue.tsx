import { Box, Button, Group, Loader, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { Hourglass } from "lucide-react";
import { Link } from "wouter";
import type { Project } from "@/api/types";
import { JobOutcome } from "@/console/jobs/JobSummary";
import { useJobs } from "@/console/jobs/useJobs";
import { queueAddress, scenesAddress } from "../addresses";
import type { Bench } from "../useBench";

export function EmptyQueue({ bench }: { bench: Bench }) {
  const { project, visit } = bench;
  const reason = reasonOf(bench);
  return (
    <Stack
      pos="absolute"
      inset={0}
      align="center"
      justify="center"
      gap="sm"
      p="xl"
      bg={reason ? "var(--page-background)" : "dark.8"}
    >
      {reason ? (
        <>
          <ThemeIcon variant="light" size={52} radius="xl">
            <Hourglass size={24} />
          </ThemeIcon>
          <Title order={2} size="h4">
            {visit
              ? "This tile cannot be shown"
              : `No tile to ${bench.reviewing ? "review" : "label"} right now`}
          </Title>
          <Text role="status" ta="center" maw={480}>
            {reason}
          </Text>
          {!visit && (
            <>
              <RunningJob project={project} />
              <Text size="sm" c="dimmed">
                The next tile will appear here by itself.
              </Text>
            </>
          )}
          <Group gap="xs" mt="xs">
            <Button component={Link} href={scenesAddress(project.id)} variant="default">
              Browse the scenes
            </Button>
            <Button
              component={Link}
              href={visit ? queueAddress(project.id) : `/projects/${project.id}`}
              variant="default"
            >
              {visit ? "Go to the queue" : "See the project"}
            </Button>
          </Group>
        </>
      ) : (
        <Loader size="sm" color="gray" role="status" aria-label="Fetching tiles" />
      )}
    </Stack>
  );
}

/** How far the work is that the analyst waits for. */
function RunningJob({ project }: { project: Project }) {
  const [job] = useJobs(project, { state: ["running"], limit: 1 }).items ?? [];
  return (
    <Box w={320} mih={18}>
      {job && <JobOutcome job={job} />}
    </Box>
  );
}

function reasonOf({ trouble, visit, queue, desk }: Bench): string | null | undefined {
  if (trouble || visit) return trouble;
  const { offered } = queue.state;
  const heldUp = offered?.leases.some(({ tile }) =>
    desk.refused.some(({ label }) => label.tile_id === tile.id),
  );
  return heldUp ? "Your tiles have refused labels." : offered?.waiting?.message;
}
