import { ColorSwatch, Divider, Group, NavLink, Text } from "@mantine/core";
import {
  Brush,
  ClipboardPaste,
  Copy,
  Eraser,
  Eye,
  EyeOff,
  Minus,
  MousePointer2,
  Pentagon,
  Plus,
  Redo2,
  RotateCw,
  Scissors,
  Trash2,
  Undo2,
  WandSparkles,
} from "lucide-react";
import { counted } from "@/shell/wording";
import { PanelSection } from "../frame/Frame";
import { ActionButton, ActionIconButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import { KeyCap } from "../keys/KeyCap";
import { classColour } from "./classColours";
import type { OutliningActions } from "./drawingActions";
import { isProposal } from "./edits";
import type { ToolName } from "./tools";
import type { Outlining } from "./useOutlining";

const TOOLS = {
  select: {
    icon: MousePointer2,
    hint: "Drag an object, a vertex, an edge, or the ring that turns it. Shift-click removes a vertex.",
  },
  assist: {
    icon: WandSparkles,
    hint: "Click an object, or drag a box round it. A box redoes a poor outline; Shift adds a missed part.",
  },
  polygon: {
    icon: Pentagon,
    hint: "Click the corners, or drag to trace. Close on the first corner, or with Enter.",
  },
  brush: { icon: Brush, hint: "Touching strokes make one object." },
  eraser: { icon: Eraser, hint: "Trims every object it touches." },
  split: {
    icon: Scissors,
    hint: "Drag across the place where two objects touch, or click a loose part to detach it.",
  },
};

interface Props {
  outlining: Outlining;
  actions: OutliningActions;
}

export function DrawingButtons({ outlining: { tool, editor }, actions }: Props) {
  return (
    <>
      {(Object.keys(TOOLS) as ToolName[]).map((name) => (
        <ActionIconButton key={name} action={actions[name]} icon={TOOLS[name].icon} pressed={tool === name} />
      ))}
      <Divider my={2} />
      <ActionIconButton action={actions.copy} icon={Copy} />
      <ActionIconButton action={actions.paste} icon={ClipboardPaste} />
      <ActionIconButton action={actions.clockwise} icon={RotateCw} />
      <ActionIconButton action={actions.remove} icon={Trash2} />
      <Divider my={2} />
      <ActionIconButton action={actions.undo} icon={Undo2} />
      <ActionIconButton action={actions.redo} icon={Redo2} />
      <Divider my={2} />
      <ActionIconButton action={actions.hide} icon={editor.state.hidden ? EyeOff : Eye} />
    </>
  );
}

export function ToolNotes({ outlining: { tool, brushSize }, actions }: Props) {
  return (
    <PanelSection title={actions[tool].label}>
      {/* Of one height, so that what is below stays put. */}
      <div style={{ minHeight: 61 }}>
        <Text size="sm">{TOOLS[tool].hint}</Text>
        {(tool === "brush" || tool === "eraser") && (
          <Group gap={2}>
            <Text size="sm" mr="auto">
              Size: {brushSize} px
            </Text>
            <ActionIconButton action={actions.smaller} icon={Minus} tip="bottom" />
            <ActionIconButton action={actions.larger} icon={Plus} tip="bottom" />
          </Group>
        )}
      </div>
    </PanelSection>
  );
}

export function ProposalNotes({ outlining: { editor }, actions }: Props) {
  const count = editor.objects.filter(isProposal).length;
  if (count === 0) return null;
  return (
    <PanelSection title={counted(count, "proposal")}>
      <Text size="sm" mb={6}>
        Dashed outlines are the model's. Fix one with any tool, or right-click to remove it.
      </Text>
      <ActionButton action={actions.removeProposals} size="xs" />
    </PanelSection>
  );
}

export function BoxNotes({ outlining: { inTile }, actions }: Props) {
  const count = inTile.filter(({ is_box }) => is_box).length;
  if (count === 0) return null;
  return (
    <PanelSection title={count === 1 ? "1 imported box" : `${count} imported boxes`}>
      <Text size="sm" mb={6}>
        An outline takes the place of the box it is drawn in. Right-click a box that holds nothing.
      </Text>
      <ActionButton action={actions.outlineBoxes} size="xs" />
    </PanelSection>
  );
}

export function ClassList({
  outlining,
  classes,
  keys,
}: {
  outlining: Outlining;
  classes: string[];
  keys: Action[];
}) {
  const { editor, tool, inTile } = outlining;
  const active = (tool === "select" && editor.selected?.class_name) || outlining.className;
  return (
    <PanelSection title="Classes">
      {classes.map((name, index) => (
        <NavLink
          key={name}
          component="button"
          py={4}
          px="xs"
          bdrs="md"
          active={name === active}
          aria-pressed={name === active}
          label={name}
          leftSection={<ColorSwatch color={classColour(classes, name)} size={14} radius={4} />}
          rightSection={
            <Group gap="xs" wrap="nowrap">
              <Text size="xs" data-testid="class-count">
                {inTile.filter((object) => object.class_name === name).length} in tile
              </Text>
              {keys[index] && <KeyCap name={keys[index].keys[0]} />}
            </Group>
          }
          onClick={() => outlining.chooseClass(name)}
        />
      ))}
    </PanelSection>
  );
}
