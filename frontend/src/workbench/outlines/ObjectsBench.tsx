import type { Project, SceneObject } from "@/api/types";
import { counted } from "@/shell/wording";
import { BenchFrame } from "../frame/BenchFrame";
import type { Action, ActionGroup } from "../keys/actions";
import { type Bench, useBench } from "../useBench";
import { ClassList, DrawingButtons, ToolNotes } from "./DrawingControls";
import { chooseClass, drawingActions } from "./drawingActions";
import { overlaps, rectangle } from "./geometry";
import { type Outlining, useOutlining } from "./useOutlining";

const FRAMING = { panes: ["Imagery"], margin: 0.06 };
const DIGITS = 9;

const GESTURES: ActionGroup["gestures"] = [
  ["Click, or drag to trace", "Add corners"],
  ["Enter, or double-click", "Close the polygon"],
  ["Drag it", "Move a vertex or object"],
  ["Drag an edge", "Add a vertex"],
  ["Shift-click it", "Remove a vertex"],
];

export function ObjectsBench({ project }: { project: Project }) {
  const bench = useBench(project, FRAMING);
  const outlining = useOutlining(bench);
  const { lease } = bench;
  const inTile = lease
    ? outlining.editor.objects.filter(({ outline }) => overlaps(outline, rectangle(lease.tile)))
    : [];

  const drawing = drawingActions(outlining);
  const classKeys = project.classes.slice(0, DIGITS).map(
    (name, index): Action => ({
      label: name,
      keys: [String(index + 1)],
      run: () => chooseClass(outlining, name),
    }),
  );
  return (
    <BenchFrame
      bench={bench}
      answers={answerActions(bench, outlining, inTile)}
      firstAnswerLeads
      groups={[
        { title: "Classes", actions: classKeys },
        { title: "Mouse", actions: [], gestures: GESTURES },
        { title: "Draw", actions: Object.values(drawing) },
      ]}
      toolbar={<DrawingButtons outlining={outlining} actions={drawing} />}
    >
      <ToolNotes outlining={outlining} actions={drawing} />
      <ClassList outlining={outlining} classes={project.classes} keys={classKeys} inTile={inTile} />
    </BenchFrame>
  );
}

/** Each key refuses what it does not mean, so that a stray press cannot teach the model something false. */
function answerActions(bench: Bench, { editor, className }: Outlining, inTile: SceneObject[]): Action[] {
  const polygonOpen = editor.state.corners.length > 0;
  const submit = () => bench.answer({ answer: "outlined", edits: editor.state.edits });
  return [
    {
      label: polygonOpen ? "Close the polygon" : "Submit",
      keys: ["Enter"],
      run() {
        if (polygonOpen) editor.closePolygon(className);
        else if (inTile.length > 0) submit();
        else bench.notify("Nothing is outlined in this tile. If there is nothing here, press N.");
      },
    },
    {
      label: "Nothing here",
      keys: ["N"],
      run() {
        if (polygonOpen) bench.notify("A polygon is open. Close it with Enter, or drop it with Esc.");
        else if (inTile.length === 0) submit();
        else
          bench.notify(
            `This tile has ${counted(inTile.length, "object")}. Submit with Enter, or delete first.`,
          );
      },
    },
  ];
}
