import type { Action } from "../keys/actions";
import type { ToolName } from "./tools";
import type { Outlining } from "./useOutlining";

const BRUSH_SIZES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];

export function drawingActions({ editor, choose, className, brushSize }: Outlining) {
  const { corners, past, future, hidden } = editor.state;
  const tool = (name: ToolName, label: string, key: string): Action => ({
    label,
    keys: [key],
    run() {
      editor.closePolygon(className);
      choose({ tool: name });
    },
  });
  const resize = (label: string, key: string, step: number): Action => ({
    label,
    keys: [key],
    repeats: true,
    run: () => choose({ brushSize: BRUSH_SIZES[BRUSH_SIZES.indexOf(brushSize) + step] ?? brushSize }),
  });
  return {
    select: tool("select", "Select and edit", "V"),
    polygon: tool("polygon", "Polygon", "P"),
    brush: tool("brush", "Brush", "B"),
    eraser: tool("eraser", "Eraser", "E"),
    smaller: resize("Smaller brush", "[", -1),
    larger: resize("Larger brush", "]", 1),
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
    remove: {
      label: corners.length > 0 ? "Delete the last corner" : "Delete",
      keys: ["Delete", "Backspace"],
      disabled: !editor.selected && corners.length === 0,
      run: () => (corners.length > 0 ? editor.removeLastCorner() : editor.deleteSelected()),
    },
    letGo: {
      label: "Drop the open polygon, or deselect",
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

export type DrawingActions = ReturnType<typeof drawingActions>;

/** The class of what is drawn next and, under the select tool, of the selected object too. */
export function chooseClass({ editor, choose, tool }: Outlining, className: string): void {
  if (tool === "select") editor.classifySelected(className);
  else editor.select(null);
  choose({ className });
}
