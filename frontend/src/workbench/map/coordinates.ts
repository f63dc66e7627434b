/** Scene pixels count y downwards and OpenLayers counts it upwards, so the map's y is the scene's, negated. */
import type { Coordinate } from "ol/coordinate";
import type { Extent } from "ol/extent";
import type { Outline, Point } from "@/api/types";
import type { Box } from "../types";

/** From scene to map, or back: it is its own inverse. */
export function flip([x = 0, y = 0]: Coordinate): Point {
  return [x, -y];
}

export function flipOutline(outline: Outline): Outline {
  return outline.map((rings) => rings.map((ring) => ring.map(flip)));
}

export function extentOf({ x, y, width, height }: Box): Extent {
  return [x, -(y + height), x + width, -y];
}
