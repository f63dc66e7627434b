/** What each tool makes of the pointer, in scene pixels. Knows no map. */
import { distance } from "ol/coordinate";
import { boundingExtent, getSize } from "ol/extent";
import LineString from "ol/geom/LineString";
import type { Outline, Point } from "@/api/types";
import type { Prompt } from "../types";
import { sweep } from "./geometry";
import type { OutlineEditor } from "./OutlineEditor";
import { bearing, boundsOf, centreOf, translate, turn } from "./transforms";
import { dragHandle, handleNear, removeVertex } from "./vertices";

export type ToolName = "select" | "assist" | "polygon" | "brush" | "eraser" | "split";

export interface ToolSettings {
  tool: ToolName;
  className: string;
  /** The diameter, in scene pixels. */
  brushSize: number;
}

export interface ToolContext extends ToolSettings {
  /** Asks the server to outline what is at a point or in a box, as an object or as a part of the one named. */
  ask(prompt: Prompt, partOf?: string): void;
}

export interface Press {
  point: Point;
  /** Scene pixels to one screen pixel, so that reach feels the same at every zoom. */
  resolution: number;
  shiftKey: boolean;
}

/** From press to release. Only `finish` changes the drawing. */
export interface Gesture {
  path: Point[];
  /** The selected object's outline as the drag has left it so far. */
  reshaped?: () => Outline;
  finish: () => void;
}

/** In screen pixels: how near a press must be to take hold, and how far a hand wobbles in a click. */
export const REACH = 7;
export const WOBBLE = 3;
const GRIP_STALK = 22;

type Tool = (editor: OutlineEditor, press: Press, context: ToolContext) => Gesture | undefined;

const polygon: Tool = (editor, { point, resolution }, { className }) => {
  const path = [point];
  const near = (corner: Point | undefined, other: Point, pixels: number) =>
    corner !== undefined && distance(corner, other) <= pixels * resolution;
  return {
    path,
    finish() {
      const { corners } = editor.state;
      if (path.some((other) => !near(point, other, REACH))) {
        const traced = straighten(path, resolution);
        editor.addCorners(traced);
        const closes = near(editor.state.corners[0], traced.at(-1) ?? point, 2 * REACH);
        if (closes && editor.state.corners.length >= 3) editor.closePolygon(className);
      } else if (
        corners.length >= 3 &&
        (near(corners[0], point, REACH) || near(corners.at(-1), point, WOBBLE))
      ) {
        editor.closePolygon(className);
      } else if (!near(corners.at(-1), point, WOBBLE)) {
        editor.addCorners([point]);
      }
    },
  };
};

const brush: Tool = (editor, { point }, { className, brushSize }) => {
  const path = [point];
  return { path, finish: () => editor.paint(sweep(path, brushSize), point, className) };
};

const eraser: Tool = (editor, { point }, { brushSize }) => {
  const path = [point];
  return { path, finish: () => editor.erase(sweep(path, brushSize)) };
};

const assist: Tool = (editor, { point, resolution, shiftKey }, { ask }) => {
  const path = [point];
  return {
    path,
    finish() {
      const box = boundingExtent([point, path.at(-1) ?? point]);
      const drawn = editor.objectAt(point);
      const partOf = shiftKey ? editor.selected?.id : undefined;
      if (Math.min(...getSize(box)) > WOBBLE * resolution) ask({ box }, partOf);
      else if (drawn?.is_box) ask({ box: boundsOf(drawn.outline) }, drawn.id);
      else if (drawn) editor.select(drawn.id);
      else ask({ point }, partOf);
    },
  };
};

const split: Tool = (editor, { point, resolution }) => {
  const path = [point];
  return { path, finish: () => (isDrag(path, resolution) ? editor.split(path) : editor.detachPart(point)) };
};

const select: Tool = (editor, { point, resolution, shiftKey }) => {
  const path = [point];
  const dragged = () => isDrag(path, resolution);
  const drag = (outline: Outline, moveTo: (end: Point) => Outline): Gesture => {
    const reshaped = () => (dragged() ? moveTo(path.at(-1) ?? point) : outline);
    const held = editor.selected;
    return { path, reshaped, finish: () => dragged() && editor.reshape(reshaped(), held) };
  };

  const outline = editor.selected?.outline ?? [];
  if (outline.length > 0 && distance(gripOf(outline, resolution), point) <= REACH * resolution) {
    const centre = centreOf(outline);
    return drag(outline, (end) => turn(outline, bearing(centre, end) - bearing(centre, point)));
  }
  const handle = handleNear(outline, point, REACH * resolution);
  if (handle?.exists && shiftKey) {
    const held = editor.selected;
    return { path, finish: () => editor.reshape(removeVertex(outline, handle), held) };
  }
  if (handle) return drag(outline, (end) => dragHandle(outline, handle, end));

  const object = editor.objectAt(point);
  editor.select(object?.id ?? null);
  return object && drag(object.outline, (end) => translate(object.outline, point, end));
};

const TOOLS: Record<ToolName, Tool> = { select, assist, polygon, brush, eraser, split };

/** Undefined when the tool has no use for the press, which leaves it to pan the map. */
export const beginGesture: Tool = (editor, press, context) => TOOLS[context.tool](editor, press, context);

/** Where the grip that turns an outline is: above its centre, clear of its vertices. */
export function gripOf(outline: Outline, resolution: number): Point {
  return [centreOf(outline)[0] ?? 0, (boundsOf(outline)[1] ?? 0) - GRIP_STALK * resolution];
}

function isDrag([start = [], ...rest]: Point[], resolution: number): boolean {
  return rest.some((point) => distance(start, point) > WOBBLE * resolution);
}

function straighten(path: Point[], tolerance: number): Point[] {
  return (new LineString(path).simplify(tolerance) as LineString).getCoordinates() as Point[];
}
