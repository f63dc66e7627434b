/** How objects and gestures look on the map. Every line has a dark casing, to show on any ground. */
import { asArray, asString } from "ol/color";
import Feature from "ol/Feature";
import { Circle, type Geometry, LineString, MultiPoint, MultiPolygon } from "ol/geom";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import { Circle as Dot, Fill, Stroke, Style } from "ol/style";
import type { Outline, Point } from "@/api/types";
import { flip, flipOutline } from "../map/coordinates";

const CASING = "rgba(0, 0, 0, 0.65)";
const DASHES = [6, 5];

interface Look {
  colour: string;
  /** Of the fill. */
  opacity: number;
  /** For what a model proposes or predicts, so that colour is not the only difference. */
  dashed?: boolean;
  selected?: boolean;
}

export function objectFeature(outline: Outline, { colour, opacity, dashed, selected }: Look): Feature {
  const fill = new Fill({ color: withOpacity(colour, opacity) });
  const edge = cased(colour, selected ? 2.75 : 1.5, dashed ? DASHES : undefined);
  return styled(new MultiPolygon(flipOutline(outline)), [new Style({ fill }), ...edge]);
}

export function dotsFeature(points: Point[], radius: number, colour = "white"): Feature {
  const image = new Dot({ radius, fill: new Fill({ color: colour }), stroke: new Stroke({ color: CASING }) });
  return styled(new MultiPoint(points.map(flip)), [new Style({ image, zIndex: 2 })]);
}

export function lineFeature(points: Point[], colour: string, dashed = false): Feature {
  return styled(new LineString(points.map(flip)), cased(colour, 1.5, dashed ? DASHES : undefined));
}

/** A brush stroke before it is released; its width is in screen pixels. */
export function strokeFeature(path: Point[], colour: string, width: number): Feature {
  const stroke = new Stroke({ color: withOpacity(colour, 0.45), width });
  return styled(new LineString(path.map(flip)), [new Style({ stroke })]);
}

export function brushFeature(centre: Point, diameter: number, colour: string): Feature {
  return styled(new Circle(flip(centre), diameter / 2), cased(colour, 1));
}

export function overlayLayer(): VectorLayer<VectorSource> {
  const source = new VectorSource({ useSpatialIndex: false });
  return new VectorLayer({ source, updateWhileAnimating: true, updateWhileInteracting: true });
}

export function replaceFeatures(layer: VectorLayer<VectorSource>, features: Feature[]): void {
  layer.getSource()?.clear(true);
  layer.getSource()?.addFeatures(features);
}

function withOpacity(colour: string, opacity: number): string {
  return asString([...asArray(colour).slice(0, 3), opacity]);
}

function cased(color: string, width: number, lineDash?: number[]): Style[] {
  return [
    new Style({ stroke: new Stroke({ color: CASING, width: width + 1.5 }) }),
    new Style({ stroke: new Stroke({ color, width, lineDash, lineCap: "butt" }), zIndex: 1 }),
  ];
}

function styled(geometry: Geometry, styles: Style[]): Feature {
  const feature = new Feature(geometry);
  feature.setStyle(styles);
  return feature;
}
