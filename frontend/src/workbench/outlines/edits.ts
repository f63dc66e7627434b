/** A drawing is a list of edits over the scene's objects, so those can be refreshed underneath it. */
import type { Edit, Outline, SceneObject } from "@/api/types";

/** The objects as the analyst sees them. Each keeps the revision that a further edit must name. */
export function withDrawing(objects: SceneObject[], edits: Edit[]): SceneObject[] {
  return overlay(objects, edits, (edit) => edit.based_on);
}

/** The objects as they will be once the server has stored these edits; harmless if it already has. */
export function withSubmitted(objects: SceneObject[], edits: Edit[]): SceneObject[] {
  const revisions = new Map(objects.map((object) => [object.id, object.revision]));
  const unseen = edits.filter((edit) => (revisions.get(edit.object_id) ?? 0) <= edit.based_on);
  return overlay(objects, unseen, (edit) => edit.based_on + 1);
}

/** Records an object's new state. An empty outline removes it. */
export function withEdit(edits: Edit[], object: SceneObject): Edit[] {
  const others = edits.filter((edit) => edit.object_id !== object.id);
  const outline: Outline | null = object.outline.length > 0 ? object.outline : null;
  if (outline === null && object.revision === 0) return others;
  return [
    ...others,
    { object_id: object.id, based_on: object.revision, class_name: object.class_name, outline },
  ];
}

function overlay(objects: SceneObject[], edits: Edit[], revisionOf: (edit: Edit) => number): SceneObject[] {
  const edited = new Set(edits.map((edit) => edit.object_id));
  const drawn = edits.flatMap((edit) =>
    edit.outline
      ? [
          {
            id: edit.object_id,
            revision: revisionOf(edit),
            class_name: edit.class_name,
            outline: edit.outline,
          },
        ]
      : [],
  );
  return [...objects.filter((object) => !edited.has(object.id)), ...drawn];
}
