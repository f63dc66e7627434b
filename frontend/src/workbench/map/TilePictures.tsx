import type { Box, SceneView } from "../types";
import { cropUrls } from "./imagery";
import classes from "./TilePictures.module.css";

const MARGIN = 0.25;

/** The square of ground that is pictured: the tile, and `margin` of its size on each side. */
export function windowOf(tile: Box, margin = MARGIN): Box {
  const side = Math.round(Math.max(tile.width, tile.height) * (1 + 2 * margin));
  const [x, y] = [
    tile.x - Math.floor((side - tile.width) / 2),
    tile.y - Math.floor((side - tile.height) / 2),
  ];
  return { x, y, width: side, height: side };
}

/** Still pictures of a tile, one for each date, with its boundary marked. */
export function TilePictures({ scene, tile, margin }: { scene: SceneView; tile: Box; margin?: number }) {
  const ground = windowOf(tile, margin);
  const share = (length: number) => `${(100 * length) / ground.width}%`;
  const boundary = {
    left: share(tile.x - ground.x),
    top: share(tile.y - ground.y),
    width: share(tile.width),
    height: share(tile.height),
  };
  return (
    <span className={classes.pictures}>
      {cropUrls(scene, ground).map((url) => (
        <span key={url} className={classes.picture} data-crisp={ground.width < 200 || undefined}>
          <img src={url} alt="" draggable={false} />
          {margin !== 0 && <i style={boundary} />}
        </span>
      ))}
    </span>
  );
}
