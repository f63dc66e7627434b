import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Submission } from "@/outbox/Outbox";
import type { Bench } from "../useBench";
import classes from "./Frame.module.css";

export function Notices({ bench, failing }: { bench: Bench; failing: boolean }) {
  const text = failing ? "The imagery did not load. Trying again…" : bench.notice;
  return (
    <Stack
      className={classes.notices}
      gap="xs"
      align="center"
      aria-live="polite"
      style={{ pointerEvents: "none" }}
    >
      {text && (
        <Paper shadow="md" withBorder px="md" py="xs">
          <Text size="sm">{text}</Text>
        </Paper>
      )}
      {bench.desk.refused.map((submission) => (
        <Refusal key={submission.label.id} submission={submission} bench={bench} />
      ))}
    </Stack>
  );
}

function Refusal({ submission, bench: { desk, open, reviewing } }: { submission: Submission; bench: Bench }) {
  const { outbox } = desk;
  function reopen() {
    desk.reopen(submission);
    if (!reviewing) open([submission.label.tile_id]);
  }
  const [discarding, setDiscarding] = useState(false);
  return (
    <Paper
      role="alert"
      shadow="md"
      p="sm"
      bd="1px solid var(--mantine-color-red-text)"
      style={{ pointerEvents: "auto" }}
    >
      <Text size="sm" fw={600}>
        The server refused your label for a tile of {submission.view.scene.name}. It is kept in this browser.
      </Text>
      <Text size="sm">{submission.refusal}</Text>
      <Group gap="xs" mt="xs">
        <Button size="xs" onClick={reopen}>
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
