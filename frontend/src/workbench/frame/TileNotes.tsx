import { Anchor, Text } from "@mantine/core";
import { counted, sentenceCase } from "@/shell/wording";
import { ActionButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import { isLease, type TileView, type Verdict } from "../types";
import type { Bench } from "../useBench";
import { PanelSection } from "./Frame";

export function spellVerdict({ answer, skip_reason, comment }: Verdict): string {
  if (comment) return "Send back";
  return sentenceCase(skip_reason ? `${answer}: ${skip_reason}` : answer);
}

export function TileNotes({
  bench,
  view,
  leave,
}: {
  bench: Bench;
  view: TileView | undefined;
  leave: Action;
}) {
  const { project, visit, desk, shown } = bench;
  // The queue brings its own drafts back, but not those of tiles that the analyst opened.
  const unfinished = desk.drafts
    .filter((draft) => !isLease(draft.view) && shown.every(({ tile }) => tile.id !== draft.view.tile.id))
    .map((draft) => draft.view.tile.id);
  const toCome = (visit?.tileIds.length ?? 0) - shown.length;
  return (
    <>
      {view && (
        <PanelSection title={bench.reviewing ? "Where" : "Why this tile"}>
          {!bench.reviewing && <Text size="sm">{isLease(view) ? view.reason : whyVisited(view)}</Text>}
          <Text size="xs" c="dimmed" my={4}>
            {view.scene.name}, at x {view.tile.x}, y {view.tile.y}
            {toCome > 0 && `. ${toCome} more to come.`}
          </Text>
          {visit && <ActionButton action={leave} size="xs" />}
        </PanelSection>
      )}
      {unfinished.length > 0 && (
        <PanelSection title="Not submitted">
          <Anchor component="button" size="sm" ta="left" onClick={() => bench.open(unfinished)}>
            Finish {counted(unfinished.length, "tile")} that you began
          </Anchor>
        </PanelSection>
      )}
      {project.guide && (
        <PanelSection title="Guide">
          <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
            {project.guide}
          </Text>
        </PanelSection>
      )}
    </>
  );
}

function whyVisited({ label, tile }: TileView): string {
  if (label) return `You opened it. Its label is “${spellVerdict(label)}”; a new answer corrects that.`;
  const effects = {
    pool: "Its label will spend one unit of the budget.",
    evaluation: "It measures the model, and spends no budget.",
  };
  return `You opened it. ${effects[tile.role as keyof typeof effects] ?? "The model neither learns from it nor is measured by it."}`;
}
