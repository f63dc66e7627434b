import { Button, Group, Textarea } from "@mantine/core";
import { useState } from "react";
import type { Verdict } from "../types";

interface Props {
  label: Verdict;
  send(verdict: Verdict): void;
  close(): void;
}

export function SendBack({ label: { answer, skip_reason }, send, close }: Props) {
  const [comment, setComment] = useState("");
  function finish() {
    if (!comment.trim()) return;
    close();
    send({ answer, skip_reason, comment });
  }
  return (
    <>
      <Textarea
        label="What should the analyst change?"
        description="Enter sends it back; Esc does not."
        autoFocus
        rows={3}
        maxLength={2000}
        value={comment}
        onChange={(event) => setComment(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Escape") close();
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          finish();
        }}
      />
      <Group gap="xs" grow>
        <Button variant="default" onClick={close}>
          Cancel
        </Button>
        <Button disabled={!comment.trim()} onClick={finish}>
          Send back
        </Button>
      </Group>
    </>
  );
}
