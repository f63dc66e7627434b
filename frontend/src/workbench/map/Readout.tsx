import { useStore } from "@/state/Store";
import type { SceneView } from "../types";
import { lonLatOf, scaleBar, spellLonLat } from "./place";
import classes from "./ScenePanes.module.css";
import type { Viewer } from "./Viewer";

/** The scale bar, and where the pointer is. */
export function Readout({ viewer, scene }: { viewer: Viewer; scene: SceneView }) {
  const { pointer, resolution } = useStore(viewer.gauge);
  const { width, text } = scaleBar(resolution, scene.metres_per_pixel);
  const [x = 0, y = 0] = pointer ?? [];
  const inScene = pointer && x >= 0 && y >= 0 && x < scene.width && y < scene.height;
  const lonLat = inScene && lonLatOf(scene, pointer);
  return (
    <div className={classes.readout}>
      <span className={classes.scale} data-testid="scale">
        <i style={{ width }} />
        {text}
      </span>
      {inScene && (
        <span data-testid="coordinates">
          {lonLat && `${spellLonLat(lonLat)} · `}x {Math.floor(x)}, y {Math.floor(y)}
        </span>
      )}
    </div>
  );
}
