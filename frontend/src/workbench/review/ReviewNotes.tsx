import { Paper, Text } from "@mantine/core";
import { counted } from "@/shell/wording";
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
        </PanelSection>
      )}
      {rival && (
        <PanelSection title={asked.cause === "disagreement" ? "Second opinion" : "Kept as a conflict"}>
          <Said by={rival.user_name}>
            {rival.answer === "outlined"
              ? `${counted(rival.objects.length, "object")}, dashed in pink`
              : spellVerdict(rival)}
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
