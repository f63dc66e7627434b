import { useState } from "react";
import { type Action, arrowAction } from "../keys/actions";
import type { Viewer } from "../map/Viewer";
import type { Bench } from "../useBench";
import { isProposal, type Shape } from "./edits";
import type { ToolName } from "./tools";
import { boundsOf, centreOf, translate, turn } from "./transforms";
import type { Outlining } from "./useOutlining";

const BRUSH_SIZES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
const TURN_DEGREES = 5;

export function toolActions({ editor, className, brushSize, chooseTool, chooseBrushSize }: Outlining) {
  const tool = (name: ToolName, label: string, key: string): Action => ({
    label,
    keys: [key],
    run() {
      editor.closePolygon(className);
      chooseTool(name);
    },
  });
  const resize = (label: string, key: string, step: number): Action => ({
    label,
    keys: [key],
    repeats: true,
    run: () => chooseBrushSize(BRUSH_SIZES[BRUSH_SIZES.indexOf(brushSize) + step] ?? brushSize),
  });
  return {
    select: tool("select", "Select and edit", "V"),
    assist: tool("assist", "Click or box to outline", "A"),
    polygon: tool("polygon", "Polygon", "P"),
    brush: tool("brush", "Brush", "B"),
    eraser: tool("eraser", "Eraser", "E"),
    split: tool("split", "Split", "K"),
    smaller: resize("Smaller brush", "[", -1),
    larger: resize("Larger brush", "]", 1),
  } satisfies Record<string, Action>;
}

export function drawingActions({ editor, inTile, assisting, outlineBoxes }: Outlining) {
  const boxes = inTile.filter(({ is_box }) => is_box);
  const { corners, past, future, hidden } = editor.state;
  const proposals = editor.objects.filter(isProposal);
  return {
    undo: {
      label: "Undo",
      keys: ["Ctrl+Z"],
      repeats: true,
      disabled: !past.length,
      run: () => editor.undo(),
    },
    redo: {
      label: "Redo",
      keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
      repeats: true,
      disabled: !future.length,
      run: () => editor.redo(),
    },
    startOver: {
      label: "Start the tile over",
      keys: ["Shift+Z"],
      disabled: editor.untouched,
      run: () => editor.startOver(),
    },
    removeProposals: {
      label: "Remove all proposals",
      keys: ["X"],
      disabled: !proposals.length,
      run: () => editor.remove(proposals),
    },
    outlineBoxes: {
      label: "Outline the boxes",
      keys: ["Shift+A"],
      disabled: !boxes.length || assisting,
      run: () => void outlineBoxes(boxes),
    },
    next: {
      label: "Select the next object",
      keys: ["J"],
      run() {
        const position = inTile.findIndex(({ id }) => id === editor.state.selectedId);
        editor.select(inTile[(position + 1) % inTile.length]?.id ?? null);
      },
    },
    letGo: {
      label: "Drop the polygon, or deselect",
      keys: ["Escape"],
      run: () => (corners.length > 0 ? editor.abandonPolygon() : editor.select(null)),
    },
    hide: {
      label: hidden ? "Show outlines" : "Hide outlines",
      keys: ["H"],
      run: () => editor.toggleHidden(),
    },
  } satisfies Record<string, Action>;
}

/** What is done to the selected object. The copy outlives its tile, since a row of aircraft does. */
export function useObjectActions(
  { editor, className, chooseTool }: Outlining,
  { shown: [view], notify }: Bench,
  viewer: Viewer,
) {
  const [copied, setCopied] = useState<{ shape: Shape; metres: number | null }>();
  const { selected } = editor;
  const polygonOpen = editor.state.corners.length > 0;
  const metres = view?.scene.metres_per_pixel ?? null;
  const outline = selected?.outline ?? [];
  const turning = (label: string, key: string, degrees: number): Action => ({
    label,
    keys: [key],
    repeats: true,
    disabled: !selected,
    run: () => editor.reshape(turn(outline, (degrees * Math.PI) / 180)),
  });
  return {
    remove: {
      label: polygonOpen ? "Delete the last corner" : "Delete",
      keys: ["Delete", "Backspace"],
      disabled: !selected && !polygonOpen,
      run: () => (polygonOpen ? editor.removeLastCorner() : editor.remove(selected ? [selected] : [])),
    },
    copy: {
      label: "Copy",
      keys: ["Ctrl+C"],
      disabled: !selected,
      run() {
        setCopied(selected && { shape: selected, metres });
        notify("Copied. Point at the middle of the next one, and paste.");
      },
    },
    paste: {
      label: "Paste at the pointer",
      keys: ["Ctrl+V"],
      disabled: !copied || !view,
      run() {
        if (!copied) return;
        const sized = turn(copied.shape.outline, 0, copied.metres && metres ? copied.metres / metres : 1);
        editor.closePolygon(className);
        editor.paste(
          translate(sized, centreOf(sized), viewer.gauge.state.pointer ?? viewer.centre),
          copied.shape.class_name,
        );
        chooseTool("select");
      },
    },
    closeUp: {
      label: "Zoom to it",
      keys: ["Z"],
      disabled: !selected,
      run: () => viewer.closeIn(boundsOf(outline)),
    },
    clockwise: turning(`Turn ${TURN_DEGREES}° clockwise`, "R", TURN_DEGREES),
    anticlockwise: turning(`Turn ${TURN_DEGREES}° back`, "Shift+R", -TURN_DEGREES),
    nudge: arrowAction("Move", "Shift+", (right, down) =>
      editor.reshape(translate(outline, [0, 0], [right, down])),
    ),
  } satisfies Record<string, Action>;
}

export type OutliningActions = ReturnType<typeof toolActions> &
  ReturnType<typeof drawingActions> &
  ReturnType<typeof useObjectActions>;
