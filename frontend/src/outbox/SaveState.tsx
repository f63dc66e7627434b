import { Group, Text } from "@mantine/core";
import { Check, CloudOff, CloudUpload, TriangleAlert } from "lucide-react";
import { counted } from "@/shell/wording";
import { useStore } from "@/state/Store";
import type { Outbox } from "./Outbox";
import { useOutbox } from "./OutboxProvider";

function describe({ unsent, refused, state }: Outbox) {
  if (state.trouble && unsent.length > 0) {
    const text = `${counted(unsent.length, "label")} kept in this browser, retrying`;
    return { Icon: CloudOff, colour: "var(--warning-text)", text };
  }
  if (refused.length > 0) {
    return { Icon: TriangleAlert, colour: "red", text: `${counted(refused.length, "label")} refused` };
  }
  if (unsent.length > 0) return { Icon: CloudUpload, colour: "dimmed", text: "Saving…" };
  return { Icon: Check, colour: "dimmed", text: "All labels saved" };
}

export function SaveState({ hideWhenSaved = false }: { hideWhenSaved?: boolean }) {
  const outbox = useOutbox();
  const { submissions, trouble } = useStore(outbox);
  if (hideWhenSaved && submissions.length === 0) return null;
  const { Icon, colour, text } = describe(outbox);
  return (
    <Group gap={6} c={colour} wrap="nowrap" title={trouble ?? undefined} data-testid="save-state">
      <Icon size={16} aria-hidden />
      <Text size="sm">{text}</Text>
    </Group>
  );
}
