import { counted } from "@/shell/wording";
import { type AnswerAction, BenchFrame } from "../frame/BenchFrame";
import { ActionButton } from "../keys/ActionButtons";
import type { Action, ActionGroup } from "../keys/actions";
import { ScenePanes } from "../map/ScenePanes";
import { useViewer } from "../map/useViewer";
import { viewControls } from "../map/ViewControls";
import { useRivalOverlay } from "../review/useRivalOverlay";
import { acceptAction } from "../review/verdicts";
import { type Bench, type BenchProps, useBench } from "../useBench";
import { BoxNotes, ClassList, DrawingButtons, ProposalNotes, ToolNotes } from "./DrawingControls";
import { drawingActions, toolActions, useObjectActions } from "./drawingActions";
import { isProposal } from "./edits";
import { type Outlining, useOutlining } from "./useOutlining";

const MARGIN = 0.1;
const DIGITS = 9;
const DRAWN_ON = "That would discard your drawing. First start over with Shift+Z.";

const GESTURES: ActionGroup["gestures"] = [
  ["Drag it", "Move it, or a vertex"],
  ["Drag the ring", "Turn it"],
  ["Drag an edge", "Add a vertex"],
  ["Shift-click", "Remove a vertex"],
  ["Right-click", "Delete"],
];

export function ObjectsBench(props: BenchProps) {
  const bench = useBench(props);
  const {
    project: { classes },
    shown: [view],
    upcoming,
    display,
  } = bench;
  const { viewer, ...imagery } = useViewer({
    dates: 1,
    margin: MARGIN,
    tileSize: bench.project.tile_size,
    display,
    shown: view,
    upcoming,
  });
  const outlining = useOutlining(bench, viewer);
  const comparing = useRivalOverlay(viewer, view, outlining.editor);

  const tools = toolActions(outlining);
  const drawing = drawingActions(outlining);
  const object = useObjectActions(outlining, bench, viewer);
  const controls = { outlining, actions: { ...tools, ...drawing, ...object } };
  const classKeys = classes.slice(0, DIGITS).map(
    (name, index): Action => ({
      label: name,
      keys: [String(index + 1)],
      run: () => outlining.chooseClass(name),
    }),
  );
  return (
    <BenchFrame
      bench={bench}
      {...imagery}
      answers={
        bench.reviewing && outlining.editor.untouched
          ? [acceptAction(bench)]
          : answerActions(bench, outlining)
      }
      skipWarning={outlining.editor.untouched ? undefined : DRAWN_ON}
      onSkip={(verdict) => (outlining.editor.untouched ? bench.submit([verdict]) : bench.notify(DRAWN_ON))}
      groups={[
        ...(comparing.length > 0 ? [{ title: "The other answer", actions: comparing }] : []),
        { title: "Tools", actions: Object.values(tools), gestures: [["Shift-click or box", "Add a part"]] },
        { title: "Classes", actions: classKeys },
        { title: "The selected object", actions: Object.values(object), gestures: GESTURES },
        { title: "The drawing", actions: Object.values(drawing) },
      ]}
      viewing={viewControls(viewer, "Right-drag, or Space and drag")}
      rail={<DrawingButtons {...controls} />}
      stage={<ScenePanes viewer={viewer} scene={view?.scene} />}
    >
      {comparing.map((action) => (
        <ActionButton key={action.keys[0]} action={action} size="xs" flex="none" />
      ))}
      <ToolNotes {...controls} />
      <ClassList outlining={outlining} classes={classes} keys={classKeys} />
      <BoxNotes {...controls} />
      <ProposalNotes {...controls} />
    </BenchFrame>
  );
}

/** Each key refuses what it does not mean, so that a stray press cannot teach the model something false. */
function answerActions(
  { submit, notify, reviewing, shown: [view] }: Bench,
  { editor, className, inTile, assisting }: Outlining,
): AnswerAction[] {
  const polygonOpen = editor.state.corners.length > 0;
  const drawn = inTile.filter((object) => !isProposal(object)).length;
  const proposed = inTile.length - drawn;
  const empty = inTile.length === 0 && !polygonOpen && !assisting;
  function send(edits = editor.edits) {
    if (assisting) notify("An outline is still on its way. Submit when it has appeared.");
    else if (view?.tile.role === "pool" && inTile.some(({ is_box }) => is_box))
      notify("A box teaches the model nothing. Outline the boxes with Shift+A or by hand, or delete them.");
    else if (editor.state.hidden)
      editor.toggleHidden(); // what is sent must have been seen
    else submit([{ answer: "outlined", edits, proposals: editor.proposalCount }]);
  }
  return [
    {
      label: polygonOpen
        ? "Close the polygon"
        : proposed > 0
          ? `Accept ${proposed} and submit`
          : reviewing
            ? "Submit the correction"
            : "Submit",
      keys: ["Enter"],
      usual: !empty,
      run() {
        if (polygonOpen) editor.closePolygon(className);
        else if (!empty) send();
        else notify("Nothing is outlined in this tile. If there is nothing here, press N.");
      },
    },
    {
      label: "Nothing here",
      keys: ["N"],
      usual: empty,
      run() {
        if (polygonOpen) notify("A polygon is open. Close it with Enter, or drop it with Esc.");
        else if (drawn > 0)
          notify(`This tile has ${counted(drawn, "object")}. Submit with Enter, or delete first.`);
        else send(editor.edits.filter((edit) => !isProposal(edit)));
      },
    },
  ];
}
