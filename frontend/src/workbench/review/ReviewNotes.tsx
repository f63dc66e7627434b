import { Paper, Text } from "@mantine/core";
import { PanelSection } from "../frame/Frame";
import { spellVerdict } from "../frame/TileNotes";
import { isLease, type TileView } from "../types";

/** The answers that a reviewer weighs, and the comment that a label was sent back with. */
export function ReviewNotes({ view }: { view: TileView }) {
  if (!isLease(view)) return null;
  const { label, sent_back, case: asked } = view;
  const rival = asked?.rival;
  return (
    <>
      {label && (asked || sent_back) && (
        <PanelSection title="The label">
          <Said by={asked?.user_name}>{spellVerdict(label)}</Said>
          {asked && <Text size="sm">{view.reason}</Text>}
        </PanelSection>
      )}
      {rival && (
        <PanelSection title={asked.cause === "disagreement" ? "Second opinion" : "Kept as a conflict"}>
          <Said by={rival.user_name}>
            {rival.answer === "outlined" ? spellObjects(rival.objects) : spellVerdict(rival)}
          </Said>
        </PanelSection>
      )}
      {sent_back && (
        <PanelSection title={`Sent back by ${sent_back.user_name}`}>
          <Paper withBorder p="xs" fz="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
            {sent_back.comment}
          </Paper>
        </PanelSection>
      )}
    </>
  );
}

function Said({ by, children }: { by: string | null | undefined; children: string }) {
  return (
    <Text fw={600} style={{ overflowWrap: "anywhere" }}>
      {children}
      {by && (
        <Text span size="sm" c="dimmed">
          {` · ${by}`}
        </Text>
      )}
    </Text>
  );
}

/** By class, since the outlines are all of one colour. */
function spellObjects(objects: { class_name: string }[]): string {
  const names = objects.map(({ class_name }) => class_name);
  const counts = [...new Set(names)].map(
    (name) => `${names.filter((other) => other === name).length} ${name}`,
  );
  return counts.length > 0 ? `${counts.join(", ")}, dashed in pink` : "Nothing here";
}
