import { Text } from "@mantine/core";
import type { SkipReason } from "@/api/types";
import { sentenceCase } from "@/shell/wording";
import { ActionButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import { isBlank } from "../outlines/OutlineEditor";
import type { Bench } from "../useBench";

const REASONS: SkipReason[] = ["unsure", "cloud", "no_data", "misaligned"];

export function skipActions(bench: Bench, close: () => void): Action[] {
  const reasons = REASONS.filter((reason) => reason !== "misaligned" || bench.project.kind === "change");
  const skips = reasons.map(
    (reason, index): Action => ({
      label: sentenceCase(reason),
      keys: [String(index + 1)],
      run() {
        close();
        bench.answer({ answer: "skipped", skip_reason: reason, edits: [] });
      },
    }),
  );
  return [...skips, { label: "Do not skip", keys: ["Escape", "S"], run: close }];
}

export function SkipReasons({ bench: { queue, lease }, actions }: { bench: Bench; actions: Action[] }) {
  return (
    <>
      <Text size="sm" fw={600} role="status">
        Why skip this tile?
      </Text>
      {lease && !isBlank(queue.drawingOf(lease)) && (
        <Text size="sm" c="var(--warning-text)">
          Skipping discards what you drew on it.
        </Text>
      )}
      {actions.map((action) => (
        <ActionButton key={action.label} action={action} />
      ))}
    </>
  );
}
