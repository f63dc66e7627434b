/** How a scene's tiles are marked on its map. Each state has a sign as well as a colour. */
import ImageLayer from "ol/layer/Image";
import ImageCanvasSource from "ol/source/ImageCanvas";
import type { Point } from "@/api/types";
import type { Box, SceneMap } from "../types";

type Tiles = SceneMap["tiles"];

export const MARKS = {
  outlined: { label: "Labelled", colour: "#56b4e9", sign: "✓" },
  changed: { label: "Changed", colour: "#f0e442", sign: "●" },
  unchanged: { label: "Unchanged", colour: "#56b4e9", sign: "–" },
  skipped: { label: "Skipped", colour: "#dde1e7", sign: "×" },
};
export const UNCERTAIN = "#ff7a1a";
export const UNSCANNED = "#8b93a1";
export const PREDICTED = "#ff8ad4";
export const AREAS = { interest: "#2fd9a3", exclusion: "#ff5c5c" };
export const OUTSIDE = "#0a0c10";

export interface Layers {
  labels: boolean;
  uncertainty: boolean;
  /** The ids of the tiles that are predicted to have changed. */
  predicted: Set<number>;
  opacity: number;
}

/** On screen: narrower tiles get no lines and no signs, only their colour. */
const LINED_FROM = 10;
const SIGNED_FROM = 20;

export function boxAt(tiles: Tiles, index: number): Box {
  const at = (column: number[]) => column[index] ?? 0;
  return { x: at(tiles.x), y: at(tiles.y), width: at(tiles.width), height: at(tiles.height) };
}

/** Tiles outside the areas are never scanned, and have their own mark. */
export function isUnscanned(tiles: Tiles, index: number): boolean {
  return tiles.uncertainty[index] === null && tiles.role[index] !== "outside";
}

/** -1 where there is none. */
export function indexAt(tiles: Tiles, [px = -1, py = -1]: Point): number {
  return tiles.x.findIndex((x, index) => {
    const y = tiles.y[index] ?? 0;
    return x <= px && y <= py && px < x + (tiles.width[index] ?? 0) && py < y + (tiles.height[index] ?? 0);
  });
}

/** Painted onto one canvas, since a scene can have far more tiles than a vector layer can draw. */
export function marksLayer(tiles: Tiles, layers: Layers): ImageLayer<ImageCanvasSource> {
  const highest = tiles.uncertainty.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
  const source = new ImageCanvasSource({
    ratio: 1.2,
    canvasFunction([left = 0, , , top = 0], resolution, pixelRatio, [width = 0, height = 0]) {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
      pen.scale(pixelRatio, pixelRatio);
      tiles.id.forEach((id, index) => {
        const tile = boxAt(tiles, index);
        const box = {
          x: (tile.x - left) / resolution,
          y: (tile.y + top) / resolution,
          width: tile.width / resolution,
          height: tile.height / resolution,
        };
        if (box.x > width || box.y > height || box.x + box.width < 0 || box.y + box.height < 0) return;
        const answer = layers.labels && tiles.answer[index];
        const uncertainty = layers.uncertainty && (tiles.uncertainty[index] ?? 0) / highest;
        if (tiles.role[index] === "outside") fill(pen, box, OUTSIDE, 0.6);
        if (layers.uncertainty && isUnscanned(tiles, index)) fill(pen, box, UNSCANNED, 0.75);
        if (uncertainty) fill(pen, box, UNCERTAIN, 0.6 * uncertainty);
        if (box.width >= LINED_FROM) frame(pen, box, "rgba(255, 255, 255, 0.2)", 0, 0.5);
        if (answer && answer !== "partial") markAnswer(pen, box, MARKS[answer], layers.opacity);
        if (layers.predicted.has(id)) markPredicted(pen, box);
      });
      return canvas;
    },
  });
  return new ImageLayer({ source });
}

function markAnswer(
  pen: CanvasRenderingContext2D,
  box: Box,
  { colour, sign }: typeof MARKS.changed,
  opacity: number,
): void {
  fill(pen, box, colour, box.width < LINED_FROM ? 0.8 : opacity);
  if (box.width >= LINED_FROM) frame(pen, box, colour, 1, 1.5);
  if (Math.min(box.width, box.height) < SIGNED_FROM) return;
  fill(pen, { ...box, width: 13, height: 13 }, colour, 1);
  Object.assign(pen, {
    font: "bold 11px sans-serif",
    textAlign: "center",
    textBaseline: "middle",
    fillStyle: "black",
  });
  pen.fillText(sign, box.x + 6.5, box.y + 7);
}

function markPredicted(pen: CanvasRenderingContext2D, box: Box): void {
  if (box.width < LINED_FROM) {
    fill(pen, box, PREDICTED, 0.6);
    return;
  }
  frame(pen, box, "rgba(0, 0, 0, 0.65)", 3, 3);
  pen.setLineDash([4, 3]);
  frame(pen, box, PREDICTED, 3, 2);
  pen.setLineDash([]);
}

function fill(
  pen: CanvasRenderingContext2D,
  { x, y, width, height }: Box,
  colour: string,
  opacity: number,
): void {
  Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
  pen.fillRect(x, y, width, height);
  pen.globalAlpha = 1;
}

function frame(
  pen: CanvasRenderingContext2D,
  { x, y, width, height }: Box,
  colour: string,
  inset: number,
  lineWidth: number,
): void {
  Object.assign(pen, { strokeStyle: colour, lineWidth });
  pen.strokeRect(x + inset, y + inset, width - 2 * inset, height - 2 * inset);
}
