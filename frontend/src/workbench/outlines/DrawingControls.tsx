import { ColorSwatch, Divider, Group, NavLink, Text } from "@mantine/core";
import {
  Brush,
  Eraser,
  Eye,
  EyeOff,
  Minus,
  MousePointer2,
  Pentagon,
  Plus,
  Redo2,
  Trash2,
  Undo2,
} from "lucide-react";
import type { SceneObject } from "@/api/types";
import { PanelSection } from "../frame/TileNotes";
import { ActionIconButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import { KeyCap } from "../keys/KeyCap";
import { classColour } from "./classColours";
import { chooseClass, type DrawingActions } from "./drawingActions";
import type { ToolName } from "./tools";
import type { Outlining } from "./useOutlining";

const TOOLS = {
  select: {
    icon: MousePointer2,
    hint: "Click an object, then drag it, a vertex or an edge. Shift-click removes a vertex.",
  },
  polygon: {
    icon: Pentagon,
    hint: "Click the corners, or drag to trace. Close on the first corner, or with Enter.",
  },
  brush: { icon: Brush, hint: "Strokes that touch make one object. Esc starts another." },
  eraser: { icon: Eraser, hint: "Trims every object it touches." },
};

interface Props {
  outlining: Outlining;
  actions: DrawingActions;
}

export function DrawingButtons({ outlining: { tool, editor }, actions }: Props) {
  return (
    <>
      {(Object.keys(TOOLS) as ToolName[]).map((name) => (
        <ActionIconButton key={name} action={actions[name]} icon={TOOLS[name].icon} pressed={tool === name} />
      ))}
      <Divider my={2} />
      <ActionIconButton action={actions.undo} icon={Undo2} />
      <ActionIconButton action={actions.redo} icon={Redo2} />
      <ActionIconButton action={actions.remove} icon={Trash2} />
      <Divider my={2} />
      <ActionIconButton action={actions.hide} icon={editor.state.hidden ? EyeOff : Eye} />
    </>
  );
}

export function ToolNotes({ outlining: { tool, brushSize }, actions }: Props) {
  return (
    <PanelSection title={actions[tool].label}>
      <div style={{ minHeight: 76 }}>
        <Text size="sm">{TOOLS[tool].hint}</Text>
        {(tool === "brush" || tool === "eraser") && (
          <Group gap={2}>
            <Text size="sm" mr="auto">
              Size: {brushSize} px
            </Text>
            <ActionIconButton action={actions.smaller} icon={Minus} />
            <ActionIconButton action={actions.larger} icon={Plus} />
          </Group>
        )}
      </div>
    </PanelSection>
  );
}

interface ClassListProps {
  outlining: Outlining;
  classes: string[];
  keys: Action[];
  inTile: SceneObject[];
}

export function ClassList({ outlining, classes, keys, inTile }: ClassListProps) {
  const { editor, tool } = outlining;
  const active = (tool === "select" && editor.selected?.class_name) || outlining.className;
  return (
    <PanelSection title="Classes">
      {classes.map((name, index) => (
        <NavLink
          key={name}
          component="button"
          py={4}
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
          onClick={() => chooseClass(outlining, name)}
        />
      ))}
    </PanelSection>
  );
}
