import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Submission } from "@/outbox/Outbox";
import { useOutbox } from "@/outbox/OutboxProvider";
import type { TileQueue } from "../queue/TileQueue";
import type { Bench } from "../useBench";
import classes from "./BenchFrame.module.css";

export function Notices({ bench: { project, queue, view, notice } }: { bench: Bench }) {
  const refused = useOutbox().refused.filter((submission) => submission.projectId === project.id);
  const text = view.state.failing ? "This tile's imagery did not load. Trying again…" : notice;
  return (
    <Stack className={classes.notices} gap="xs" align="center" aria-live="polite">
      {text && (
        <Paper shadow="md" withBorder px="md" py="xs" style={{ pointerEvents: "none" }}>
          <Text size="sm">{text}</Text>
        </Paper>
      )}
      {refused.map((submission) => (
        <Refusal key={submission.label.id} submission={submission} queue={queue} />
      ))}
    </Stack>
  );
}

function Refusal({ submission, queue }: { submission: Submission; queue: TileQueue }) {
  const outbox = useOutbox();
  const [discarding, setDiscarding] = useState(false);
  return (
    <Paper role="alert" shadow="md" p="sm" bd="1px solid var(--mantine-color-red-text)">
      <Text size="sm" fw={600}>
        The server refused your label for a tile of {submission.lease.scene.name}. It is kept in this browser.
      </Text>
      <Text size="sm">{submission.refusal}</Text>
      <Group gap="xs" mt="xs">
        <Button size="xs" onClick={() => queue.reopen(submission)}>
          Open the tile
        </Button>
        <Button size="xs" variant="default" onClick={() => outbox.add(submission)}>
          Send again
        </Button>
        <Button
          size="xs"
          variant="subtle"
          color="red"
          onClick={() => (discarding ? outbox.remove(submission) : setDiscarding(true))}
          onMouseLeave={() => setDiscarding(false)}
        >
          {discarding ? "Discard for good" : "Discard…"}
        </Button>
      </Group>
    </Paper>
  );
}
