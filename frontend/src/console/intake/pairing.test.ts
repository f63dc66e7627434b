import { expect, test } from "vitest";
import { type Dated, pairName, pairUp } from "./pairing";

const named = (path: string): Dated => ({ path, acquired: null });
const paired = (paths: string[]) =>
  pairUp(paths.map(named))
    .map((pair) => pair.map(({ path }) => path))
    .toSorted();

test.each([
  [
    "words",
    [
      ["port_before.tif", "port_after.tif"],
      ["town-PRE.png", "town-post.png"],
    ],
  ],
  [
    "years as folders, with chips that are numbered like years",
    [
      ["2019/tile_1900.png", "2024/tile_1900.png"],
      ["2019/tile_1901.png", "2024/tile_1901.png"],
    ],
  ],
  [
    "one word",
    [
      ["town-1-before.tif", "town-1.tif"],
      ["town-2-before.tif", "town-2.tif"],
    ],
  ],
  [
    "folders",
    [
      ["set/before/1.jpg", "set/after/1.jpg"],
      ["set/before/10.jpg", "set/after/10.jpg"],
    ],
  ],
  ["lettered folders", [["A/x.png", "B/x.png"]]],
  [
    "a folder a site",
    [
      ["oslo/before.tif", "oslo/after.tif"],
      ["rome/before.tif", "rome/after.tif"],
    ],
  ],
  [
    "dates",
    [
      ["site_a_2019-12-01.tif", "site_a_2021-01-05.tif"],
      ["site_b_20190301T101500.tif", "site_b_20190302T091500.tif"],
    ],
  ],
  ["folders of years", [["2019/x.tif", "2024/x.tif"]]],
  [
    "numbers like years",
    [
      ["t_2001_before.tif", "t_2001_after.tif"],
      ["t_2002_before.tif", "t_2002_after.tif"],
    ],
  ],
  [
    "a series",
    [
      ["x_2018.tif", "x_2019.tif"],
      ["x_2020.tif", "x_2021.tif"],
    ],
  ],
  [
    "other scripts",
    [
      ["大阪_2019.tif", "大阪_2020.tif"],
      ["東京_2019.tif", "東京_2020.tif"],
    ],
  ],
])("files pair by %s, in whatever order they come", (_, pairs) => {
  expect(paired(pairs.flat())).toEqual(pairs);
  expect(paired(pairs.flat().toReversed())).toEqual(pairs);
});

test.each([
  [["oslo_2019.tif", "rome_2021.tif"]],
  [["preston.tif", "poston.tif"]],
  [["before/x_2019.tif", "before/y_2019.tif"]],
  [["x.tif", "x.png"]],
  [["one/x.tif", "two/x.tif", "three/x.tif"]],
])("%j do not pair", (paths) => {
  expect(paired(paths)).toEqual([]);
});

test("a mask beside a pair is left over", () => {
  expect(paired(["truth/x.png", "after/x.jpg", "before/x.jpg"])).toEqual([["before/x.jpg", "after/x.jpg"]]);
  expect(paired(["x.png", "x_after.tif", "x_before.tif"])).toEqual([["x_before.tif", "x_after.tif"]]);
});

test("the metadata orders files whose names do not", () => {
  const autumn = { path: "autumn/x.tif", acquired: "2020-10-01T00:00:00Z" };
  const spring = { path: "spring/x.tif", acquired: "2020-04-01T00:00:00Z" };
  expect(pairUp([autumn, spring])).toEqual([[spring, autumn]]);
});

test.each([
  ["port_after.tif", "port"],
  ["port_post_2021.tif", "port_2021"],
  ["set/after/test_1.jpg", "test_1"],
  ["oslo/after.tif", "oslo"],
  ["after.tif", "after.tif"],
])("the pair that ends in %s is named %s", (path, name) => {
  expect(pairName([named("before.tif"), named(path)])).toBe(name);
});
