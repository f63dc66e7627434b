import { useWindowEvent } from "@mantine/hooks";
import { useLayoutEffect, useMemo, useState } from "react";
import { useStore } from "@/state/Store";
import { usePreference } from "@/state/usePreference";
import type { Viewer } from "../map/Viewer";
import type { Bench } from "../useBench";
import { DrawingSurface } from "./DrawingSurface";
import { proposing, type Shape } from "./edits";
import { overlaps, rectangle } from "./geometry";
import { OutlineEditor } from "./OutlineEditor";
import type { ToolName, ToolSettings } from "./tools";
import { boundsOf } from "./transforms";
import { useAssist } from "./useAssist";

/** The editor of the tile on screen, and the tool settings, which carry over from tile to tile. */
export interface Outlining extends ToolSettings {
  editor: OutlineEditor;
  /** The objects that reach into the tile. */
  inTile: Shape[];
  /** Whether a click or a box is still to be answered. */
  assisting: boolean;
  /** Asks the outliner for the object in each box, one after the other. */
  outlineBoxes(boxes: Shape[]): Promise<void>;
  chooseTool(tool: ToolName): void;
  chooseBrushSize(size: number): void;
  /** The class of what is drawn next and, under the select tool, of the selected object too. */
  chooseClass(className: string): void;
}

export function useOutlining(bench: Bench, viewer: Viewer): Outlining {
  const {
    project: { classes },
    shown: [view],
    desk,
    display,
  } = bench;
  const [chosenTool, chooseTool] = usePreference<ToolName>("tool", "assist");
  const [brushSize, chooseBrushSize] = usePreference("brush", 8);
  const [className, setClassName] = useState(classes[0] ?? "");

  // biome-ignore lint/correctness/useExhaustiveDependencies: a newer view of the same tile keeps its editor
  const editor = useMemo(() => {
    if (!view) return new OutlineEditor([]);
    const bounds = rectangle({ ...view.scene, x: 0, y: 0 });
    const made = new OutlineEditor(bounds, proposing(view.proposals), desk.draftOf(view)?.drawing);
    made.setStored(desk.objectsOf(view));
    return made;
  }, [view?.tile.id, view?.tile.revision]);
  const { edits, corners } = useStore(editor);
  // An open polygon can come back by undo or reload, whichever tool was chosen.
  const tools: ToolSettings = { tool: corners.length > 0 ? "polygon" : chosenTool, className, brushSize };
  const assist = useAssist(bench, editor, tools);
  const settings = { ...tools, ...assist, classes, opacity: display.opacity, panning: useSpaceHeld() };

  // biome-ignore lint/correctness/useExhaustiveDependencies: later settings go in through `configure`
  const surface = useMemo(() => new DrawingSurface(viewer, editor, settings), [viewer, editor]);
  useLayoutEffect(() => surface.attach(), [surface]);
  useLayoutEffect(() => surface.configure(settings));
  useLayoutEffect(() => editor.setStored(view ? desk.objectsOf(view) : []), [editor, desk, view]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is the drawing that is kept
  useLayoutEffect(() => {
    if (view) bench.keep(view, editor.untouched ? undefined : { drawing: editor.drawing });
  }, [editor, edits, corners]);
  // Another tab, or a refused label that is opened again, can write this tile's draft.
  const catchUp = () => editor.adopt(view && desk.draftOf(view)?.drawing);
  useWindowEvent("storage", catchUp);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only a refusal's end brings a new draft
  useLayoutEffect(catchUp, [desk.refused.length]);

  return {
    ...{ ...tools, editor, chooseTool, chooseBrushSize },
    inTile: view ? editor.objects.filter(({ outline }) => overlaps(outline, rectangle(view.tile))) : [],
    assisting: assist.asked.length > 0,
    async outlineBoxes(boxes) {
      for (const { id, outline } of boxes) if (!(await assist.ask({ box: boundsOf(outline) }, id))) break;
    },
    chooseClass(name) {
      if (tools.tool === "select") editor.classifySelected(name);
      else editor.select(null);
      setClassName(name);
    },
  };
}

function useSpaceHeld(): boolean {
  const [held, setHeld] = useState(false);
  useWindowEvent("keydown", (event) => event.key === " " && setHeld(true));
  useWindowEvent("keyup", (event) => event.key === " " && setHeld(false));
  useWindowEvent("blur", () => setHeld(false));
  return held;
}
