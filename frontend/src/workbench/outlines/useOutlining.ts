import { useWindowEvent } from "@mantine/hooks";
import { useLayoutEffect, useMemo, useState } from "react";
import { useStore } from "@/state/Store";
import { type Bench, STORAGE_FAILURE } from "../useBench";
import { DrawingSurface } from "./DrawingSurface";
import { rectangle } from "./geometry";
import { OutlineEditor } from "./OutlineEditor";
import type { ToolSettings } from "./tools";

/** The editor of the tile on screen, and the tool settings, which carry over from tile to tile. */
export interface Outlining extends ToolSettings {
  editor: OutlineEditor;
  choose(settings: Partial<ToolSettings>): void;
}

export function useOutlining({ project, queue, view, lease, notify }: Bench): Outlining {
  const { classes } = project;
  const [chosen, setChosen] = useState<ToolSettings>({
    tool: "polygon",
    className: classes[0] ?? "",
    brushSize: 8,
  });
  const panning = useSpaceHeld();

  // biome-ignore lint/correctness/useExhaustiveDependencies: a newer lease of the same tile keeps its editor
  const { editor, surface } = useMemo(() => {
    const editor = lease
      ? new OutlineEditor(rectangle({ ...lease.scene, x: 0, y: 0 }), queue.drawingOf(lease))
      : new OutlineEditor([]);
    return { editor, surface: new DrawingSurface(view.map, editor, { ...chosen, classes, panning }) };
  }, [lease?.tile.id]);
  const { edits, corners } = useStore(editor);
  // An open polygon can come back by undo or reload, whichever tool was chosen.
  const settings = { ...chosen, tool: corners.length > 0 ? "polygon" : chosen.tool } as const;

  useLayoutEffect(() => surface.attach(), [surface]);
  useLayoutEffect(() => surface.configure({ ...settings, classes, panning }));
  useLayoutEffect(() => editor.setStored(lease ? queue.objectsOf(lease) : []), [editor, queue, lease]);
  useLayoutEffect(() => {
    try {
      if (lease) queue.keepDrawing(lease, { edits, corners });
    } catch {
      notify(STORAGE_FAILURE);
    }
  }, [queue, lease, edits, corners, notify]);

  return { ...settings, editor, choose: (changes) => setChosen((earlier) => ({ ...earlier, ...changes })) };
}

function useSpaceHeld(): boolean {
  const [held, setHeld] = useState(false);
  useWindowEvent("keydown", (event) => event.key === " " && setHeld(true));
  useWindowEvent("keyup", (event) => event.key === " " && setHeld(false));
  useWindowEvent("blur", () => setHeld(false));
  return held;
}
