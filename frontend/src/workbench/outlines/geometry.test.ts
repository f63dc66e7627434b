import GeometryFactory from "jsts/org/locationtech/jts/geom/GeometryFactory";
import GeoJSONReader from "jsts/org/locationtech/jts/io/GeoJSONReader";
import IsValidOp from "jsts/org/locationtech/jts/operation/valid/IsValidOp";
import { describe, expect, test } from "vitest";
import type { Outline, Point } from "@/api/types";
import { add, areaOf, clip, contains, enclose, MAX_VERTICES, rectangle, subtract, sweep } from "./geometry";

const square = (x: number, y: number, side: number) => rectangle({ x, y, width: side, height: side });

/** JTS applies the same rules as the server's GEOS. */
function isValid(coordinates: Outline): boolean {
  const geometry = new GeoJSONReader(new GeometryFactory()).read({ type: "MultiPolygon", coordinates });
  return new IsValidOp(geometry).isValid();
}

function seededPoints(seed: number, step: number): (count: number) => Point[] {
  let state = seed * 7919 + 1;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return 5000 + Math.floor(((state / 2147483647) * 60) / step) * step;
  };
  return (count) => Array.from({ length: count }, () => [next(), next()]);
}

test("a polygon keeps its corners", () => {
  // biome-ignore format: points
  const corners: Point[] = [[1.25, 2], [30, 2.5], [12, 40]];
  expect(enclose(corners).flat(2).slice(1).sort()).toEqual(corners.sort());
});

test("a bow tie becomes both of its halves", () => {
  // biome-ignore format: points
  const corners: Point[] = [[0, 0], [20, 20], [20, 0], [0, 20], [0, 0]];
  expect(isValid([[corners]])).toBe(false);
  const outline = enclose(corners);
  expect(isValid(outline)).toBe(true);
  expect(areaOf(outline)).toBeGreaterThan(197);
  expect(areaOf(outline)).toBeLessThanOrEqual(200);
});

test("corners on one line enclose nothing", () => {
  // biome-ignore format: points
  expect(enclose([[0, 0], [5, 5], [10, 10]])).toEqual([]);
});

test("a ring that doubles back along a row of pixels loses the spike", () => {
  // biome-ignore format: points
  expect(areaOf(enclose([[40, 0], [60, 0], [0, 0], [60, 40], [20, 0]]))).toBe(400);
});

test("a dab is a disc and a stroke is a capsule", () => {
  expect(areaOf(sweep([[50, 50]], 10)) / (Math.PI * 25)).toBeCloseTo(1, 1);
  // biome-ignore format: points
  expect(areaOf(sweep([[50, 50], [90, 50]], 10)) / (400 + Math.PI * 25)).toBeCloseTo(1, 1);
});

test("the smallest brush leaves a mark, even if the pointer reports the same place twice", () => {
  // biome-ignore format: points
  expect(contains(sweep([[5.5, 5.5], [5.5, 5.5]], 1), [5.5, 5.5])).toBe(true);
});

test("erasing inside an outline leaves a hole, and painting in the hole an island", () => {
  const ring = subtract(square(0, 0, 30), square(5, 5, 20));
  expect(contains(ring, [15, 15])).toBe(false);
  const withIsland = add(ring, square(10, 10, 10));
  expect(withIsland.map((polygon) => polygon.length)).toEqual([2, 1]);
  expect(areaOf(withIsland)).toBe(900 - 400 + 100);
});

test("a hole stays a hole whichever way it is wound", () => {
  const sameWinding = [[...square(0, 0, 30).flat(), ...square(5, 5, 20).flat()]];
  expect(areaOf(clip(sameWinding, square(0, 0, 99)))).toBe(500);
});

test("an outline of thousands of vertices is thinned and keeps its area", () => {
  const cog = Array.from({ length: 4000 }, (_, index): Point => {
    const [angle, radius] = [(index / 2000) * Math.PI, 100 + (index % 2) * 0.5];
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });
  const outline = enclose(cog);
  expect(outline.flat(2).length).toBeLessThanOrEqual(MAX_VERTICES + 1);
  expect(areaOf(outline) / (Math.PI * 100 ** 2)).toBeCloseTo(1, 1);
});

// A coarse grid makes the touching and overlapping edges that break polygon libraries.
describe.each([0.01, 10])("scribbles on a grid of %s px", (step) => {
  test("always give valid outlines", () => {
    for (let seed = 0; seed < 60; seed++) {
      const points = seededPoints(seed, step);
      const drawn = enclose(points(12));
      const painted = add(drawn, sweep(points(5), 10));
      const cut = subtract(painted, enclose(points(7)));
      for (const outline of [drawn, painted, cut, subtract(cut, sweep(points(6), 2))]) {
        expect(isValid(outline), `seed ${seed}`).toBe(true);
      }
      expect(areaOf(painted)).toBeGreaterThan(0.98 * areaOf(drawn));
    }
  }, 60_000);
});
