import { Text } from "@mantine/core";
import type { Project } from "@/api/types";
import { sentenceCase } from "@/shell/wording";
import { ActionButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import type { Verdict } from "../types";

const REASONS = ["unsure", "cloud", "no_data", "misaligned"] as const;

export function skipActions(project: Project, close: () => void, skip: (verdict: Verdict) => void): Action[] {
  const reasons = REASONS.filter((reason) => reason !== "misaligned" || project.kind === "change");
  const skips = reasons.map(
    (reason, index): Action => ({
      label: sentenceCase(reason),
      keys: [String(index + 1)],
      run() {
        close();
        skip({ answer: "skipped", skip_reason: reason });
      },
    }),
  );
  return [...skips, { label: "Do not skip", keys: ["Escape", "S"], run: close }];
}

export function SkipReasons({ actions, warning }: { actions: Action[]; warning: string | undefined }) {
  return (
    <>
      <Text size="sm" fw={600} role="status">
        Why skip this tile?
      </Text>
      {warning && (
        <Text size="sm" c="var(--warning-text)">
          {warning}
        </Text>
      )}
      {actions.map((action) => (
        <ActionButton key={action.label} action={action} />
      ))}
    </>
  );
}
