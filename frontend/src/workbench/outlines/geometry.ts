/** Boolean operations on outlines. Every result is a valid MultiPolygon, or empty. */
import {
  area,
  areaPaths,
  booleanOpWithPolyTree,
  ClipType,
  difference,
  EndType,
  FillRule,
  InternalClipper,
  inflatePaths,
  intersect,
  JoinType,
  type Path64,
  type Paths64,
  type Point64,
  type PolyPath64,
  PolyTree64,
  ramerDouglasPeuckerPaths,
  trimCollinear,
  union,
} from "clipper2-ts";
import { intersects } from "ol/extent";
import type { Outline, Point } from "@/api/types";
import type { Box } from "../types";
import { boundsOf } from "./transforms";

export const MAX_VERTICES = 400;

/** Clipper is exact because it works on integers: this many to a pixel. */
const GRID = 100;
const FINEST_TOLERANCE = 0.02 * GRID;
const STROKE_TOLERANCE = 0.15 * GRID;
const SMALLEST_RING_AREA = 0.5 * GRID ** 2;
/** The width of the knife's cut, in pixels. */
const KERF = 0.2;

/** The ground inside a ring of corners, which may cross itself. */
export function enclose(corners: Point[]): Outline {
  return toValidOutline([withoutSpikes(toPath(corners))]);
}

/** The ground that a round brush covers along a path. */
export function sweep(path: Point[], diameter: number): Outline {
  const line = ramerDouglasPeuckerPaths([toPath(path)], STROKE_TOLERANCE);
  const radius = (diameter / 2) * GRID;
  const covered = inflatePaths(line, radius, JoinType.Round, EndType.Round, 2, radius / 40);
  return toValidOutline(covered, Math.min(STROKE_TOLERANCE, radius / 50));
}

export function add(outline: Outline, addition: Outline): Outline {
  return toValidOutline(union(toPaths(outline), toPaths(addition), FillRule.NonZero));
}

export function subtract(outline: Outline, removal: Outline): Outline {
  return toValidOutline(difference(toPaths(outline), toPaths(removal), FillRule.NonZero));
}

/** Also repairs an outline that crosses itself. */
export function clip(outline: Outline, bounds: Outline): Outline {
  return toValidOutline(intersect(toPaths(outline), toPaths(bounds), FillRule.NonZero));
}

export function overlaps(first: Outline, second: Outline): boolean {
  return common(first, second).length > 0;
}

/** The server's rule for duplicates: more than half of the smaller lies in the other. */
export function isSameObject(first: Outline, second: Outline): boolean {
  const shared = areaPaths(common(first, second)) / GRID ** 2;
  return shared > 0 && shared > Math.min(areaOf(first), areaOf(second)) / 2;
}

/** The pieces that a knife leaves along a path, largest first. Parts that it misses stay with that one. */
export function cut(outline: Outline, path: Point[]): Outline[] {
  const blade = sweep(path, KERF);
  const crossed = outline.filter((part) => overlaps([part], blade));
  const [largest, ...others] = subtract(crossed, blade).sort((a, b) => areaOf([b]) - areaOf([a]));
  if (!largest || others.length < crossed.length) return [outline];
  return [[largest, ...outline.filter((part) => !crossed.includes(part))], ...others.map((part) => [part])];
}

export function areaOf(outline: Outline): number {
  return areaPaths(toPaths(outline)) / GRID ** 2;
}

export function contains(outline: Outline, [x = 0, y = 0]: Point): boolean {
  return overlaps(outline, rectangle({ x, y, width: 0.1, height: 0.1 }));
}

export function rectangle({ x, y, width, height }: Box): Outline {
  const [right, bottom] = [x + width, y + height];
  // biome-ignore format: one ring reads best on one line
  return [[[[x, y], [right, y], [right, bottom], [x, bottom], [x, y]]]];
}

function common(first: Outline, second: Outline): Paths64 {
  if (!intersects(boundsOf(first), boundsOf(second))) return [];
  return intersect(toPaths(first), toPaths(second), FillRule.NonZero);
}

function toValidOutline(rough: Paths64, firstTolerance = FINEST_TOLERANCE): Outline {
  let paths = union(rough, FillRule.NonZero);
  for (let tolerance = Math.max(firstTolerance, FINEST_TOLERANCE); ; tolerance *= 1.5) {
    const smallestArea = Math.max(SMALLEST_RING_AREA, tolerance ** 2);
    const polygons = nest(ramerDouglasPeuckerPaths(paths, tolerance).map(withoutSpikes), smallestArea);
    const rings = polygons.flat();
    if (rings.flat().length > MAX_VERTICES) continue;
    if (!anyEdgesMeet(rings)) return polygons.map((polygon) => polygon.map(toClosedRing));
    // Clipper lets rings touch, which the OGC rules forbid. Shrinking by a hair parts them.
    paths = inflatePaths(rings, -tolerance, JoinType.Miter, EndType.Polygon, 10);
  }
}

/** Groups rings as [shell, ...holes], without specks and pinholes. */
function nest(paths: Paths64, smallestArea: number): Paths64[] {
  const tree = new PolyTree64();
  booleanOpWithPolyTree(ClipType.Union, paths, null, tree, FillRule.NonZero);
  const ringOf = (node: PolyPath64) => node.polygon ?? [];
  const children = (node: PolyPath64) =>
    Array.from({ length: node.count }, (_, index) => node.child(index)).filter(
      (child) => Math.abs(area(ringOf(child))) >= smallestArea,
    );
  const polygonsIn = (node: PolyPath64): Paths64[] =>
    children(node).flatMap((shell) => {
      const holes = children(shell);
      return [[shell, ...holes].map(ringOf), ...holes.flatMap(polygonsIn)];
    });
  return polygonsIn(tree);
}

function anyEdgesMeet(rings: Paths64): boolean {
  const edges = rings.flatMap((ring) => {
    const ends = ring.map((point) => ({ ...point })); // copies, so that identity means "the same corner"
    return ends.map((to, index) => ({ from: ends.at(index - 1) as Point64, to }));
  });
  return edges.some((first, index) =>
    edges.slice(index + 1).some((second) => {
      const consecutive = first.to === second.from || second.to === first.from;
      return (
        !consecutive && InternalClipper.segsIntersect(first.from, first.to, second.from, second.to, true)
      );
    }),
  );
}

/** Clipper never returns from some rings that double back along a horizontal line. */
function withoutSpikes(ring: Path64): Path64 {
  const trimmed = trimCollinear(ring, false);
  return trimmed.length < ring.length ? withoutSpikes(trimmed) : ring;
}

function toPath(points: Point[]): Path64 {
  return points.map(([x = 0, y = 0]) => ({ x: Math.round(x * GRID), y: Math.round(y * GRID) }));
}

/** Winds shells one way and holes the other, which is how Clipper tells them apart. */
function toPaths(outline: Outline): Paths64 {
  return outline.flatMap((polygon) =>
    polygon.map((ring, index) => {
      const path = withoutSpikes(toPath(ring.slice(0, -1)));
      return area(path) > 0 === (index === 0) ? path : path.reverse();
    }),
  );
}

function toClosedRing(path: Path64): Point[] {
  return [...path, ...path.slice(0, 1)].map(({ x, y }) => [x / GRID, y / GRID]);
}
