/** Where a point of a scene is on the ground, and how long a scale bar should be. */
import type { Point } from "@/api/types";
import type { SceneView } from "../types";

const LONGEST_BAR = 110;

/** Longitude and latitude, interpolated in the scene's lattice. */
export function lonLatOf(
  { lonlat, width, height }: Pick<SceneView, "lonlat" | "width" | "height">,
  [x = 0, y = 0]: Point,
): [number, number] | undefined {
  if (!lonlat) return undefined;
  const cells = lonlat.length - 1;
  const locate = (share: number) => {
    const cell = Math.min(Math.max(Math.floor(share * cells), 0), cells - 1);
    return [cell, share * cells - cell] as const;
  };
  const [[column, across], [row, down]] = [locate(x / width), locate(y / height)];
  const mix = (from = 0, to = 0, share = 0) => from + (to - from) * share;
  const along = (line: number, axis: number) =>
    mix(lonlat[line]?.[column]?.[axis], lonlat[line]?.[column + 1]?.[axis], across);
  const at = (axis: number) => mix(along(row, axis), along(row + 1, axis), down);
  return [((at(0) + 540) % 360) - 180, at(1)];
}

export function spellLonLat([lon, lat]: [number, number]): string {
  const degrees = (value: number, sides: string) =>
    `${Math.abs(value).toFixed(5)}° ${sides[value < 0 ? 1 : 0]}`;
  return `${degrees(lat, "NS")}, ${degrees(lon, "EW")}`;
}

/** The longest round length that fits: in metres, or in the scene's pixels where their size is unknown. */
export function scaleBar(resolution: number, metresPerPixel: number | null): { width: number; text: string } {
  const unitsPerScreenPixel = resolution * (metresPerPixel ?? 1);
  const most = LONGEST_BAR * unitsPerScreenPixel;
  const power = 10 ** Math.floor(Math.log10(most));
  const length = power * ([5, 2].find((digit) => digit * power <= most) ?? 1);
  const [amount, unit] = !metresPerPixel
    ? [length, "px"]
    : length >= 1000
      ? [length / 1000, "km"]
      : [length, "m"];
  return { width: length / unitsPerScreenPixel, text: `${Number(amount.toPrecision(1))} ${unit}` };
}
