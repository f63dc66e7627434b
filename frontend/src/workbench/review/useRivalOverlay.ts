import { useLayoutEffect, useState } from "react";
import type { Action } from "../keys/actions";
import type { Viewer } from "../map/Viewer";
import type { OutlineEditor } from "../outlines/OutlineEditor";
import { objectFeature, overlayLayer, replaceFeatures } from "../outlines/overlay";
import { caseOf, type TileView } from "../types";

/** No class has this colour. */
const LOOK = { colour: "#ff4fd8", opacity: 0, dashed: true, selected: true };

/** Draws the other answer's objects over the label's. Returns its keys, if there is one. */
export function useRivalOverlay(viewer: Viewer, view: TileView | undefined, editor: OutlineEditor): Action[] {
  const rival = caseOf(view)?.rival;
  const [hiddenFor, hideFor] = useState<string>();
  const hidden = hiddenFor === rival?.id;
  const drawn = hidden || editor.state.hidden ? undefined : rival?.objects;

  useLayoutEffect(() => {
    if (!drawn) return;
    const layer = overlayLayer();
    layer.setZIndex(1);
    replaceFeatures(
      layer,
      drawn.map(({ outline }) => objectFeature(outline, LOOK)),
    );
    viewer.map.addLayer(layer);
    return () => void viewer.map.removeLayer(layer);
  }, [viewer, drawn]);

  if (rival?.answer !== "outlined") return [];
  const edits = rival.edits.map((edit) => ({ ...edit, origin: "drawn" as const }));
  return [
    {
      label: `${hidden ? "Show" : "Hide"} the other answer`,
      keys: ["W"],
      run: () => hideFor(hidden ? undefined : rival.id),
    },
    { label: "Start from the other", keys: ["Shift+W"], run: () => editor.adopt({ edits, corners: [] }) },
  ];
}
