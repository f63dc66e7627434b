/** A drawing is a list of edits over the scene's objects, so those can be refreshed underneath it. */
import { v4 as uuid } from "uuid";
import type { Outline, SceneObject } from "@/api/types";
import type { Edit, Origin, Proposal } from "../types";

/** An object on screen. It has an origin only if this drawing made or changed it. */
export interface Shape extends SceneObject {
  origin?: Origin;
}

export function newShape(className: string, outline: Outline, origin: Origin = "drawn"): Shape {
  return { id: uuid(), revision: 0, class_name: className, outline, is_box: false, origin };
}

/** The same object after the analyst has changed it. */
export function revised(
  shape: Shape,
  changes: Partial<Pick<Shape, "outline" | "class_name" | "is_box">>,
): Shape {
  return { ...shape, ...changes, origin: isProposal(shape) ? "fixed_proposal" : shape.origin };
}

export function isProposal({ origin }: { origin?: Origin }): boolean {
  return origin === "proposal";
}

export function proposing(proposals: Proposal[]): Edit[] {
  return proposals
    .map(({ class_name, outline }) => newShape(class_name, outline, "proposal"))
    .reduce(withEdit, []);
}

/** The objects as the analyst sees them. Each keeps the revision that a further edit must name. */
export function withDrawing(objects: SceneObject[], edits: Edit[]): Shape[] {
  return overlay(objects, edits, ({ based_on, origin }) => ({ revision: based_on, origin }));
}

/** The objects as they will be once the server has stored these edits; harmless if it already has. */
export function withSubmitted(objects: SceneObject[], edits: Edit[]): SceneObject[] {
  const revisions = new Map(objects.map((object) => [object.id, object.revision]));
  const unseen = edits.filter((edit) => (revisions.get(edit.object_id) ?? 0) <= edit.based_on);
  return overlay(objects, unseen, (edit) => ({ revision: edit.based_on + 1 }));
}

/** Records an object's new state. An empty outline removes it. */
export function withEdit(
  edits: Edit[],
  { id, revision, class_name, outline, is_box, origin = "drawn" }: Shape,
): Edit[] {
  const others = edits.filter((edit) => edit.object_id !== id);
  if (outline.length === 0 && revision === 0) return others;
  const edit = { object_id: id, based_on: revision, class_name, origin, is_box };
  return [...others, { ...edit, outline: outline.length > 0 ? outline : null }];
}

function overlay(
  objects: SceneObject[],
  edits: Edit[],
  describe: (edit: Edit) => Pick<Shape, "revision" | "origin">,
): Shape[] {
  const edited = new Set(edits.map((edit) => edit.object_id));
  const drawn = edits.flatMap((edit) => {
    const { object_id: id, class_name, outline, is_box } = edit;
    return outline ? [{ id, class_name, outline, is_box, ...describe(edit) }] : [];
  });
  return [...objects.filter((object) => !edited.has(object.id)), ...drawn];
}
