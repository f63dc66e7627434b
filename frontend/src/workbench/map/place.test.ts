import { expect, test } from "vitest";
import { lonLatOf, scaleBar, spellLonLat } from "./place";

const lattice = (lons: number[], lats: number[]) => lats.map((lat) => lons.map((lon) => [lon, lat]));

test.each([
  [[0, 0], "50.00000° N, 10.00000° E"],
  [[50, 25], "49.50000° N, 10.50000° E"],
  [[150, 100], "47.00000° N, 12.50000° E"],
  [[200, 100], "47.00000° N, 14.00000° E"],
])("the pixel %s is at %s", (point, spelled) => {
  const scene = { width: 200, height: 100, lonlat: lattice([10, 11, 14], [50, 49, 47]) };
  expect(spellLonLat(lonLatOf(scene, point) ?? [0, 0])).toBe(spelled);
});

test("longitudes wrap at the antimeridian", () => {
  const scene = { width: 100, height: 100, lonlat: lattice([179, 181], [-16, -17]) };
  expect(spellLonLat(lonLatOf(scene, [75, 0]) ?? [0, 0])).toBe("16.00000° S, 179.50000° W");
});

test.each([
  [1, 0.5, 100, "50 m"],
  [0.25, null, 80, "20 px"],
  [2, 10, 100, "2 km"],
  [0.02, 0.15, 200 / 3, "0.2 m"],
])(
  "at a resolution of %s and %s m a pixel, the bar is %s wide and says %s",
  (resolution, metres, width, text) => {
    expect(scaleBar(resolution, metres)).toEqual({ width: expect.closeTo(width), text });
  },
);
