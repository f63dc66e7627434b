import { Scan, ZoomIn, ZoomOut } from "lucide-react";
import { ActionIconButton } from "../keys/ActionButtons";
import { type Action, type ActionGroup, arrowAction } from "../keys/actions";
import type { Viewer } from "./Viewer";

const ZOOM_STEP = 1.5;
const PAN_STEP = 96;

/** The keys and buttons that move a viewer. `panning` names the gesture that pans. */
export function viewControls(viewer: Viewer, panning = "Drag") {
  const zoomIn: Action = {
    label: "Zoom in",
    keys: ["+", "="],
    repeats: true,
    run: () => viewer.zoom(ZOOM_STEP),
  };
  const zoomOut: Action = {
    label: "Zoom out",
    keys: ["-"],
    repeats: true,
    run: () => viewer.zoom(1 / ZOOM_STEP),
  };
  const fit: Action = { label: "Fit to the screen", keys: ["F"], run: () => viewer.fit() };
  const pan = arrowAction("Pan", "", (right, down) => viewer.pan(right * PAN_STEP, -down * PAN_STEP));
  const group: ActionGroup = {
    title: "View",
    actions: [zoomIn, zoomOut, fit, pan],
    gestures: [
      ["Wheel", "Zoom"],
      [panning, "Pan"],
    ],
  };
  const buttons = (
    <>
      <ActionIconButton action={zoomIn} icon={ZoomIn} />
      <ActionIconButton action={zoomOut} icon={ZoomOut} />
      <ActionIconButton action={fit} icon={Scan} />
    </>
  );
  return { group, buttons };
}
