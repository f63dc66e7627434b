/** A scene's images: where they are, and one cache that prefetching and the page share. */
import { type Extent, getIntersection } from "ol/extent";
import type Projection from "ol/proj/Projection";
import ImageTileSource from "ol/source/ImageTile";
import TileGrid from "ol/tilegrid/TileGrid";
import type { Box, SceneView } from "../types";
import { extentOf } from "./coordinates";

export const IMAGE_RETRY_MS = 1500;

const BLOCK_SIZE = 256;
const CACHED_IMAGES = 400;
/** Between two levels, OpenLayers' name for taking the sharper. */
const FINER_LEVEL = -1;

const cache = new Map<string, Promise<HTMLImageElement>>();

export function imageSource(scene: SceneView, template: string, projection: Projection): ImageTileSource {
  const source = new ImageTileSource({
    loader: (z, column, row) => loadImage(blockUrl(scene, template, [z, column, row])),
    tileGrid: gridOf(scene),
    tileSize: BLOCK_SIZE,
    projection,
    zDirection: FINER_LEVEL,
    interpolate: false,
    transition: 0,
    wrapX: false,
  });
  source.on("tileloaderror", ({ tile }) => setTimeout(() => tile.load(), IMAGE_RETRY_MS));
  return source;
}

/** Loads every block, of every date, that showing this extent at this resolution needs. */
export async function loadExtent(
  scene: SceneView,
  extent: Extent,
  resolution: number,
  priority?: RequestPriority,
): Promise<void> {
  const grid = gridOf(scene);
  const urls: string[] = [];
  const z = grid.getZForResolution(resolution, FINER_LEVEL);
  grid.forEachTileCoord(getIntersection(extent, grid.getExtent() ?? extent), z, (block) => {
    urls.push(...scene.images.map((template) => blockUrl(scene, template, block)));
  });
  await Promise.all(urls.map((url) => loadImage(url, priority)));
}

/** For each date, the address of a picture of this window. */
export function cropUrls(scene: SceneView, { x, y, width, height }: Box): string[] {
  return scene.crops.map((address) => `${address}&x=${x}&y=${y}&width=${width}&height=${height}`);
}

/** OpenLayers numbers levels from the coarsest, the server from the finest. */
function gridOf({ width, height, levels }: SceneView): TileGrid {
  return new TileGrid({
    extent: extentOf({ x: 0, y: 0, width, height }),
    origin: [0, 0],
    resolutions: Array.from({ length: levels }, (_, z) => 2 ** (levels - 1 - z)),
    tileSize: BLOCK_SIZE,
  });
}

function blockUrl(scene: SceneView, template: string, [z = 0, column, row]: number[]): string {
  return template
    .replace("{level}", String(scene.levels - 1 - z))
    .replace("{column}", String(column))
    .replace("{row}", String(row));
}

export function loadImage(url: string, priority: RequestPriority = "high"): Promise<HTMLImageElement> {
  const image = cache.get(url) ?? fetchImage(url, priority);
  cache.delete(url); // a Map keeps insertion order, so this makes it the newest
  cache.set(url, image);
  const [oldest] = cache.keys();
  if (oldest && cache.size > CACHED_IMAGES) cache.delete(oldest);
  return image;
}

function fetchImage(url: string, fetchPriority: RequestPriority): Promise<HTMLImageElement> {
  return new Promise((resolve, reject) => {
    const image = Object.assign(new Image(), { fetchPriority, src: url });
    image.onload = () => resolve(image);
    image.onerror = () => {
      cache.delete(url);
      reject(new Error(`${url} did not load.`));
    };
  });
}
