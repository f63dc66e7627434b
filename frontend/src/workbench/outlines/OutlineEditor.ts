import type { Outline, Point, SceneObject } from "@/api/types";
import { Store } from "@/state/Store";
import type { Edit } from "../types";
import { isProposal, newShape, revised, type Shape, withDrawing, withEdit } from "./edits";
import { add, areaOf, clip, contains, cut, enclose, isSameObject, overlaps, subtract } from "./geometry";

/** The part of the editor that is kept across a reload. */
export interface Drawing {
  edits: Edit[];
  /** Corners of a polygon that is not closed yet. */
  corners: Point[];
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
  /** `proposed` is the drawing that the tile arrives with; `draft` is where the analyst left it. */
  constructor(
    private readonly sceneBounds: Outline,
    private readonly proposed: Edit[] = [],
    draft: Drawing = { edits: proposed, corners: [] },
  ) {
    super({ stored: [], ...draft, selectedId: null, hidden: false, past: [], future: [] });
  }

  get drawing(): Drawing {
    return { edits: this.state.edits, corners: this.state.corners };
  }

  /** Whether there is no work to lose. */
  get untouched(): boolean {
    const { edits, corners } = this.state;
    return corners.length === 0 && edits.length === this.proposed.length && edits.every(isProposal);
  }

  /** What a label would send. A proposal gives way to an object that was meanwhile drawn next door. */
  get edits(): Edit[] {
    return this.state.edits.filter((edit) => !this.isOutdated(edit));
  }

  /** How many proposals the analyst was shown. */
  get proposalCount(): number {
    return this.proposed.filter((edit) => !this.isOutdated(edit)).length;
  }

  get objects(): Shape[] {
    return withDrawing(this.state.stored, this.edits);
  }

  get selected(): Shape | undefined {
    const { stored, edits, selectedId } = this.state;
    return withDrawing(stored, edits).find((object) => object.id === selectedId);
  }

  /** The smallest, so that an object inside another can be reached. */
  objectAt(point: Point): Shape | undefined {
    const under = this.objects.filter((object) => contains(object.outline, point));
    return under.sort((a, b) => areaOf(a.outline) - areaOf(b.outline))[0];
  }

  setStored(stored: SceneObject[]): void {
    // Most calls bring nothing new, and an update draws the whole page again.
    if (JSON.stringify(stored) !== JSON.stringify(this.state.stored)) this.update({ stored });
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
    const alike = this.objects.filter((object) => object.class_name === className);
    this.supersede(alike, newShape(className, outline));
  }

  abandonPolygon(): void {
    if (this.state.corners.length > 0) this.record({ corners: [] });
  }

  /** Grows the selected object if the stroke touches it, else the one it starts in, else makes a new one. */
  paint(stroke: Outline, start: Point, className: string): void {
    if (stroke.length === 0) return;
    const { selected } = this;
    const touched = selected && overlaps(selected.outline, stroke) ? selected : this.objectAt(start);
    const target = touched ?? newShape(className, []);
    this.replace([grown(target, stroke)]);
  }

  erase(stroke: Outline): void {
    const touched = this.objects.filter((object) => !object.is_box && overlaps(object.outline, stroke));
    this.replace(touched.map((object) => revised(object, { outline: subtract(object.outline, stroke) })));
  }

  /** Each piece becomes an object; the largest stays the old one. */
  split(path: Point[]): void {
    this.replace(this.objects.flatMap((object) => inPieces(object, cut(object.outline, path))));
  }

  /** Makes an object of the part at this point, if its object has several. */
  detachPart(point: Point): void {
    const object = this.objectAt(point);
    const part = object?.outline.find((polygon) => contains([polygon], point));
    if (!object || !part || object.outline.length < 2) return;
    this.replace(inPieces(object, [object.outline.filter((other) => other !== part), [part]]));
  }

  paste(outline: Outline, className: string): void {
    this.supersede(
      this.objects.filter((object) => isProposal(object) || object.is_box),
      newShape(className, outline),
    );
  }

  /** Takes the answer to a click or a box. It joins the object named, or replaces an outline of the same one. */
  assist(outline: Outline, className: string, partOf?: string): void {
    const whole = this.objects.find((object) => object.id === partOf);
    if (whole) {
      this.replace([grown(whole, outline)]);
      return;
    }
    this.supersede(this.objects, newShape(className, outline, "assisted"));
  }

  /** By default the selected object. A drag names its own, since the selection can change under it. */
  reshape(outline: Outline, object = this.selected): void {
    if (object) this.replace([revised(object, { outline })]);
  }

  /** Takes over a drawing that was kept from elsewhere, as a step that can be undone. */
  adopt(drawing: Drawing | undefined): void {
    if (drawing && JSON.stringify(drawing) !== JSON.stringify(this.drawing)) this.record(drawing);
  }

  classifySelected(className: string): void {
    const { selected } = this;
    if (selected && selected.class_name !== className)
      this.replace([revised(selected, { class_name: className })]);
  }

  remove(objects: Shape[]): void {
    this.replace(objects.map(removed));
  }

  startOver(): void {
    this.record({ edits: this.proposed, corners: [] });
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

  private isOutdated(edit: Edit): boolean {
    return (
      isProposal(edit) && this.state.stored.some(({ outline }) => isSameObject(outline, edit.outline ?? []))
    );
  }

  /** Adds an object, or gives its outline to the one of `rivals` that it redraws. */
  private supersede(rivals: Shape[], fresh: Shape): void {
    const [same, ...others] = rivals.filter((object) => isSameObject(object.outline, fresh.outline));
    // A model may propose one object in several pieces.
    const pieces = others.filter(isProposal).map(removed);
    this.replace([same ? revised(same, { outline: fresh.outline, is_box: false }) : fresh, ...pieces]);
  }

  private replace(objects: Shape[]): void {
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

/** The first part that is drawn of a box's object takes the box's place. */
function grown(object: Shape, part: Outline): Shape {
  return revised(object, { outline: object.is_box ? part : add(object.outline, part), is_box: false });
}

function removed(object: Shape): Shape {
  return { ...object, outline: [] };
}

/** Nothing, if it is still in one piece. */
function inPieces(object: Shape, [kept = [], ...parted]: Outline[]): Shape[] {
  if (parted.length === 0) return [];
  return [
    revised(object, { outline: kept }),
    ...parted.map((outline) => ({ ...newShape(object.class_name, outline), is_box: object.is_box })),
  ];
}
