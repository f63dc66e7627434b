import { expect, test } from "vitest";
import type { Point, SceneObject } from "@/api/types";
import { proposing } from "./edits";
import { areaOf, contains, rectangle } from "./geometry";
import { OutlineEditor } from "./OutlineEditor";
import { beginGesture, type ToolName } from "./tools";
import { boundsOf } from "./transforms";

const parked: SceneObject = {
  id: "parked",
  revision: 3,
  is_box: false,
  class_name: "aircraft",
  outline: rectangle({ x: 100, y: 100, width: 40, height: 40 }),
};

/** Presses at the first x, y, drags through the rest and releases. */
function use(editor: OutlineEditor, tool: ToolName, coordinates: number[], shiftKey = false) {
  const [point = [0, 0], ...rest] = coordinates.flatMap((x, index) =>
    index % 2 ? [] : [[x, coordinates[index + 1]] as Point],
  );
  const settings = { tool, className: "aircraft", brushSize: 6, ask: () => {} };
  const gesture = beginGesture(editor, { point, resolution: 0.5, shiftKey }, settings);
  gesture?.path.push(...rest);
  gesture?.finish();
  return gesture;
}

function editorWith(...stored: SceneObject[]): OutlineEditor {
  const editor = new OutlineEditor(rectangle({ x: 0, y: 0, width: 500, height: 500 }));
  editor.setStored(stored);
  return editor;
}

function withOpenTriangle(): OutlineEditor {
  const editor = editorWith();
  use(editor, "polygon", [0, 0]);
  use(editor, "polygon", [20, 0]);
  use(editor, "polygon", [0, 20]);
  return editor;
}

function withParkedSelected(): OutlineEditor {
  const editor = editorWith(parked);
  use(editor, "select", [120, 120]);
  return editor;
}

const areas = (editor: OutlineEditor) => editor.objects.map((object) => areaOf(object.outline));

test.each([
  ["first", [1, 1]],
  ["last", [0, 20]],
])("a click on the %s corner closes a polygon", (_, click) => {
  const editor = withOpenTriangle();
  use(editor, "polygon", click);
  expect(areas(editor)).toEqual([200]);
  expect(editor.state.corners).toEqual([]);
});

test("a drag that returns to its start traces a polygon", () => {
  const editor = editorWith();
  use(editor, "polygon", [0, 0, 10, 0, 20, 0, 20, 20, 0, 20, 0, 2]);
  expect(areas(editor)).toEqual([400]);
});

test("undo takes a corner from an open polygon, and a closed one whole", () => {
  const editor = withOpenTriangle();
  editor.undo();
  expect(editor.state.corners).toHaveLength(2);
  editor.redo();
  editor.closePolygon("aircraft");
  editor.undo();
  expect(editor.drawing).toEqual({ edits: [], corners: [] });
  expect(editor.state.past).toEqual([]);
  editor.redo();
  expect(areas(editor)).toEqual([200]);
});

test("a new gesture ends what could be redone", () => {
  const editor = editorWith();
  use(editor, "brush", [0, 0]);
  editor.undo();
  use(editor, "brush", [50, 50]);
  editor.redo();
  expect(editor.objectAt([0, 0])).toBeUndefined();
});

test("touching strokes make one object and a stroke apart makes another", () => {
  const editor = editorWith();
  use(editor, "brush", [0, 20, 40, 20]);
  use(editor, "brush", [20, 0, 20, 40]);
  expect(editor.objects).toHaveLength(1);
  use(editor, "brush", [80, 0, 80, 40]);
  expect(editor.objects).toHaveLength(2);
});

test("a stroke that only brushes a neighbour leaves it alone", () => {
  const editor = editorWith(parked);
  use(editor, "brush", [60, 120, 100, 120]);
  expect(editor.state.edits).toMatchObject([{ based_on: 0 }]);
});

test("every edit of a stored object names the revision it was loaded at", () => {
  const editor = editorWith(parked);
  use(editor, "brush", [120, 120, 170, 120]);
  editor.setStored([{ ...parked, revision: 4 }]);
  use(editor, "eraser", [110, 110]);
  expect(editor.state.edits).toMatchObject([{ object_id: "parked", based_on: 3 }]);
  expect(contains(editor.selected?.outline ?? [], [165, 120])).toBe(true);
  expect(editor.objectAt([110, 110])).toBeUndefined();
});

test("deleting sends a removal for a stored object and nothing for a new one", () => {
  const editor = withParkedSelected();
  use(editor, "brush", [0, 0]);
  editor.remove(editor.objects);
  expect(editor.state.edits).toMatchObject([{ object_id: "parked", outline: null }]);
  expect(editor.objects).toEqual([]);
});

test("selecting changes nothing, and a press on bare ground is left to the map", () => {
  const editor = withParkedSelected();
  expect(editor.selected).toEqual(parked);
  expect(use(editor, "select", [10, 10])).toBeUndefined();
  expect(editor.selected).toBeUndefined();
  expect(editor.state.past).toEqual([]);
});

test.each([
  ["dragging a vertex moves it", [140, 140, 160, 140], false, 2000],
  ["dragging an edge adds a vertex", [120, 100, 120, 80], false, 2000],
  ["a shift-click removes a vertex", [140, 140], true, 800],
])("%s", (_, path, shiftKey, area) => {
  const editor = withParkedSelected();
  use(editor, "select", path, shiftKey);
  expect(areas(editor)).toEqual([area]);
});

test("nothing is drawn beyond the scene, which the server would refuse", () => {
  const editor = editorWith();
  use(editor, "brush", [-50, 10]);
  expect(editor.state.edits).toEqual([]);
  use(editor, "polygon", [-10, 0, 10, 0, 10, 20, -10, 20, -10, 0]);
  expect(areas(editor)).toEqual([200]);
});

test("dragging inside an object moves it whole", () => {
  const editor = editorWith(parked);
  use(editor, "select", [120, 120, 220, 120]);
  expect(editor.objectAt([239, 139])?.id).toBe("parked");
  expect(areas(editor)).toEqual([1600]);
});

test("a quarter turn by the grip stands a bar on end, about its centre", () => {
  const editor = editorWith({ ...parked, outline: rectangle({ x: 100, y: 100, width: 40, height: 10 }) });
  editor.select("parked");
  use(editor, "select", [120, 89, 160, 105]);
  expect(boundsOf(editor.selected?.outline ?? [])).toEqual([115, 85, 125, 125]);
});

test("the knife leaves the larger piece its identity, and a cut that stops short changes nothing", () => {
  const editor = editorWith(parked);
  use(editor, "split", [110, 90, 110, 120]);
  expect(editor.untouched).toBe(true);
  use(editor, "split", [110, 90, 110, 150]);
  expect(editor.objects).toMatchObject([{ id: "parked", revision: 3 }, { revision: 0 }]);
  expect(areas(editor)).toEqual([expect.closeTo(1196, 0), expect.closeTo(396, 0)]);
  editor.undo();
  expect(areas(editor)).toEqual([1600]);
});

test("a click of the knife detaches a loose part", () => {
  const editor = editorWith(parked);
  use(editor, "eraser", [110, 90, 110, 150]);
  expect(editor.objects).toHaveLength(1);
  use(editor, "split", [102, 120]);
  expect(areas(editor).map(Math.round)).toEqual([1080, 280]);
});

function withProposals(...lefts: number[]): OutlineEditor {
  const proposals = lefts.map((x) => ({
    class_name: "aircraft",
    outline: rectangle({ x, y: 100, width: 40, height: 40 }),
  }));
  return new OutlineEditor(rectangle({ x: 0, y: 0, width: 500, height: 500 }), proposing(proposals));
}

test("a proposal counts as fixed once it is changed, and as unchanged again after undo", () => {
  const editor = withProposals(100, 200);
  use(editor, "eraser", [110, 110]);
  expect(editor.edits.map((edit) => edit.origin)).toEqual(["proposal", "fixed_proposal"]);
  editor.undo();
  expect(editor.untouched).toBe(true);
  editor.remove(editor.objects);
  expect([editor.untouched, editor.proposalCount]).toEqual([false, 2]);
});

test("a proposal gives way to the same object drawn in the next tile", () => {
  const editor = withProposals(105, 200);
  editor.setStored([parked]);
  expect([editor.objects.length, editor.edits.length, editor.proposalCount]).toEqual([2, 1, 1]);
});

test("an assisted outline replaces one of the same object, and is otherwise new", () => {
  const editor = withProposals(100);
  editor.assist(rectangle({ x: 105, y: 105, width: 30, height: 30 }), "aircraft");
  editor.assist(rectangle({ x: 130, y: 130, width: 20, height: 20 }), "aircraft");
  expect(editor.edits.map((edit) => edit.origin)).toEqual(["fixed_proposal", "assisted"]);
  expect(areas(editor)).toEqual([900, 400]);
});

test("an assisted outline joins the object that it was asked for as a part of", () => {
  const editor = editorWith();
  editor.assist(rectangle({ x: 10, y: 10, width: 30, height: 10 }), "aircraft");
  editor.assist(rectangle({ x: 20, y: 15, width: 10, height: 25 }), "aircraft", editor.selected?.id);
  expect(areas(editor)).toEqual([500]);
});

test("an assisted outline replaces all the proposals that it covers", () => {
  const editor = withProposals(100, 140, 300);
  editor.assist(rectangle({ x: 95, y: 95, width: 100, height: 50 }), "aircraft");
  expect(editor.edits.map((edit) => edit.origin)).toEqual(["proposal", "fixed_proposal"]);
});

test.each(["stored", "proposed"])("a polygon over a %s outline redraws that object", (kind) => {
  const scene = rectangle({ x: 0, y: 0, width: 500, height: 500 });
  const editor = kind === "stored" ? editorWith(parked) : new OutlineEditor(scene, proposing([parked]));
  editor.addCorners([
    [105, 105],
    [130, 105],
    [130, 130],
    [105, 130],
  ]);
  editor.closePolygon("aircraft");
  expect(editor.objects.map(({ outline }) => boundsOf(outline))).toEqual([[105, 105, 130, 130]]);
  expect(editor.edits).toMatchObject([kind === "stored" ? { based_on: 3 } : { origin: "fixed_proposal" }]);
});

test("an outline that arrives during a drag is not the one dragged", () => {
  const editor = editorWith(parked);
  const settings = { tool: "select" as const, className: "aircraft", brushSize: 6, ask: () => {} };
  const gesture = beginGesture(editor, { point: [120, 120], resolution: 0.5, shiftKey: false }, settings);
  editor.assist(rectangle({ x: 0, y: 0, width: 10, height: 10 }), "aircraft");
  gesture?.path.push([130, 120]);
  gesture?.finish();
  expect(editor.objects.map(({ outline }) => boundsOf(outline))).toEqual([
    [0, 0, 10, 10],
    [110, 100, 150, 140],
  ]);
});

test("a box stays one when it is moved, and gives way to what is drawn or found in it", () => {
  const found = rectangle({ x: 110, y: 110, width: 10, height: 10 });
  const after = (change: (editor: OutlineEditor) => void) => {
    const editor = editorWith({ ...parked, is_box: true });
    change(editor);
    return editor.objects.map(({ id, is_box, outline }) => [id, is_box, areaOf(outline)]);
  };
  expect(after((editor) => use(editor, "select", [120, 120, 130, 130]))).toEqual([["parked", true, 1600]]);
  expect(after((editor) => use(editor, "eraser", [120, 120]))).toEqual([["parked", true, 1600]]);
  expect(after((editor) => editor.paint(found, [115, 115], "aircraft"))).toEqual([["parked", false, 100]]);
  expect(after((editor) => editor.assist(found, "ship", "parked"))).toEqual([["parked", false, 100]]);
  expect(after((editor) => editor.paste(found, "aircraft"))).toEqual([["parked", false, 100]]);
});
