import { Scan, ZoomIn, ZoomOut } from "lucide-react";
import { ActionIconButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import type { SceneView } from "./SceneView";

const ZOOM_STEP = 1.5;
const PAN_STEP = 96;

export function viewActions(view: SceneView) {
  const pan = (direction: string, key: string, right: number, up: number): Action => ({
    label: `Pan ${direction}`,
    keys: [key],
    repeats: true,
    run: () => view.pan(right * PAN_STEP, up * PAN_STEP),
  });
  return {
    zoomIn: { label: "Zoom in", keys: ["+", "="], repeats: true, run: () => view.zoom(ZOOM_STEP) },
    zoomOut: { label: "Zoom out", keys: ["-"], repeats: true, run: () => view.zoom(1 / ZOOM_STEP) },
    fit: { label: "Fit the tile", keys: ["F"], run: () => view.fit() },
    left: pan("left", "ArrowLeft", -1, 0),
    right: pan("right", "ArrowRight", 1, 0),
    up: pan("up", "ArrowUp", 0, 1),
    down: pan("down", "ArrowDown", 0, -1),
  } satisfies Record<string, Action>;
}

export function ViewButtons({ actions }: { actions: ReturnType<typeof viewActions> }) {
  return (
    <>
      <ActionIconButton action={actions.zoomIn} icon={ZoomIn} />
      <ActionIconButton action={actions.zoomOut} icon={ZoomOut} />
      <ActionIconButton action={actions.fit} icon={Scan} />
    </>
  );
}
