/** Moving, turning and scaling whole outlines. Angles are in radians, clockwise on screen. */
import { boundingExtent, type Extent, getCenter } from "ol/extent";
import type { Outline, Point } from "@/api/types";

export function boundsOf(outline: Outline): Extent {
  return boundingExtent(outline.flat(2));
}

/** The centre of area, which stays put when the outline turns about it. */
export function centreOf(outline: Outline): Point {
  let [area, sumX, sumY] = [0, 0, 0];
  for (const [shell = []] of outline) {
    let [twiceArea, x, y] = [0, 0, 0];
    shell.slice(1).forEach(([x1 = 0, y1 = 0], index) => {
      const [x0 = 0, y0 = 0] = shell[index] ?? [];
      const cross = x0 * y1 - x1 * y0;
      [twiceArea, x, y] = [twiceArea + cross, x + (x0 + x1) * cross, y + (y0 + y1) * cross];
    });
    const sign = Math.sign(twiceArea);
    [area, sumX, sumY] = [area + sign * twiceArea, sumX + sign * x, sumY + sign * y];
  }
  return area > 0 ? [sumX / (3 * area), sumY / (3 * area)] : getCenter(boundsOf(outline));
}

/** By the step that leads from one point to the other. */
export function translate(
  outline: Outline,
  [fromX = 0, fromY = 0]: Point,
  [toX = 0, toY = 0]: Point,
): Outline {
  return mapPoints(outline, (x, y) => [x + toX - fromX, y + toY - fromY]);
}

/** About its centre. */
export function turn(outline: Outline, angle: number, scale = 1): Outline {
  const [cx = 0, cy = 0] = centreOf(outline);
  const [cos, sin] = [scale * Math.cos(angle), scale * Math.sin(angle)];
  return mapPoints(outline, (x, y) => [
    cx + (x - cx) * cos - (y - cy) * sin,
    cy + (x - cx) * sin + (y - cy) * cos,
  ]);
}

export function bearing([fromX = 0, fromY = 0]: Point, [toX = 0, toY = 0]: Point): number {
  return Math.atan2(toY - fromY, toX - fromX);
}

function mapPoints(outline: Outline, move: (x: number, y: number) => Point): Outline {
  return outline.map((rings) => rings.map((ring) => ring.map(([x = 0, y = 0]) => move(x, y))));
}
