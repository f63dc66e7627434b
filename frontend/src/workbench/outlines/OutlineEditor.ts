import { v4 as uuid } from "uuid";
import type { Edit, Outline, Point, SceneObject } from "@/api/types";
import { Store } from "@/state/Store";
import { withDrawing, withEdit } from "./edits";
import { add, areaOf, clip, contains, enclose, overlaps, subtract } from "./geometry";

/** The part of the editor that is kept across a reload. */
export interface Drawing {
  edits: Edit[];
  /** Corners of a polygon that is not closed yet. */
  corners: Point[];
}

export const BLANK_DRAWING: Drawing = { edits: [], corners: [] };

export function isBlank(drawing: Drawing): boolean {
  return drawing.edits.length === 0 && drawing.corners.length === 0;
}

interface EditorState extends Drawing {
  stored: SceneObject[];
  selectedId: string | null;
  /** Outlines are hidden to look underneath, until the next gesture. */
  hidden: boolean;
  past: Drawing[];
  future: Drawing[];
}

/** One tile's drawing. Each method that changes it is one whole gesture, and one step of undo. */
export class OutlineEditor extends Store<EditorState> {
  constructor(
    private readonly sceneBounds: Outline,
    drawing: Drawing = BLANK_DRAWING,
  ) {
    super({ stored: [], ...drawing, selectedId: null, hidden: false, past: [], future: [] });
  }

  get drawing(): Drawing {
    return { edits: this.state.edits, corners: this.state.corners };
  }

  get objects(): SceneObject[] {
    return withDrawing(this.state.stored, this.state.edits);
  }

  get selected(): SceneObject | undefined {
    return this.objects.find((object) => object.id === this.state.selectedId);
  }

  /** The smallest, so that an object inside another can be reached. */
  objectAt(point: Point): SceneObject | undefined {
    const under = this.objects.filter((object) => contains(object.outline, point));
    return under.sort((a, b) => areaOf(a.outline) - areaOf(b.outline))[0];
  }

  setStored(stored: SceneObject[]): void {
    this.update({ stored });
  }

  select(selectedId: string | null): void {
    this.update({ selectedId });
  }

  toggleHidden(): void {
    this.update({ hidden: !this.state.hidden });
  }

  addCorners(points: Point[]): void {
    this.record({ corners: [...this.state.corners, ...points] });
  }

  removeLastCorner(): void {
    this.record({ corners: this.state.corners.slice(0, -1) });
  }

  closePolygon(className: string): void {
    const outline = enclose(this.state.corners);
    if (outline.length === 0) {
      this.abandonPolygon();
      return;
    }
    // A closed polygon is undone whole, not corner by corner.
    const { past } = this.state;
    const opened = past.findLastIndex((step) => step.corners.length === 0);
    this.update({ corners: [], past: past.slice(0, Math.max(opened, 0)) });
    this.replace([{ ...newObject(className), outline }]);
  }

  abandonPolygon(): void {
    if (this.state.corners.length > 0) this.record({ corners: [] });
  }

  /** Grows the selected object if the stroke touches it, else the one it starts in, else makes a new one. */
  paint(stroke: Outline, start: Point, className: string): void {
    if (stroke.length === 0) return;
    const { selected } = this;
    const touched = selected && overlaps(selected.outline, stroke) ? selected : this.objectAt(start);
    const target = touched ?? newObject(className);
    this.replace([{ ...target, outline: add(target.outline, stroke) }]);
  }

  erase(stroke: Outline): void {
    const touched = this.objects.filter((object) => overlaps(object.outline, stroke));
    this.replace(touched.map((object) => ({ ...object, outline: subtract(object.outline, stroke) })));
  }

  reshapeSelected(outline: Outline): void {
    if (this.selected) this.replace([{ ...this.selected, outline }]);
  }

  classifySelected(className: string): void {
    const { selected } = this;
    if (selected && selected.class_name !== className) this.replace([{ ...selected, class_name: className }]);
  }

  deleteSelected(): void {
    this.reshapeSelected([]);
  }

  undo(): void {
    const { past, future } = this.state;
    const previous = past.at(-1);
    if (previous) this.update({ ...previous, past: past.slice(0, -1), future: [...future, this.drawing] });
  }

  redo(): void {
    const { past, future } = this.state;
    const next = future.at(-1);
    if (next) this.update({ ...next, past: [...past, this.drawing], future: future.slice(0, -1) });
  }

  private replace(objects: SceneObject[]): void {
    const [first] = objects;
    if (!first) return;
    const inScene = objects.map((object) => ({ ...object, outline: clip(object.outline, this.sceneBounds) }));
    this.record({ edits: inScene.reduce(withEdit, this.state.edits) });
    this.select(first.id);
  }

  private record(changes: Partial<Drawing>): void {
    this.update({ ...changes, hidden: false, past: [...this.state.past, this.drawing], future: [] });
  }
}

function newObject(className: string): SceneObject {
  return { id: uuid(), revision: 0, class_name: className, outline: [] };
}
