/** How objects and gestures look on the map. Every line has a dark casing, to show on any ground. */
import Feature from "ol/Feature";
import { Circle, type Geometry, LineString, MultiPoint, MultiPolygon } from "ol/geom";
import { Circle as Dot, Fill, Stroke, Style } from "ol/style";
import type { Outline, Point } from "@/api/types";
import { flip, flipOutline } from "../map/coordinates";

const CASING = "rgba(0, 0, 0, 0.65)";

export function objectFeature(outline: Outline, colour: string, selected: boolean): Feature {
  const fill = new Fill({ color: `${colour}${selected ? "38" : "1f"}` });
  return styled(new MultiPolygon(flipOutline(outline)), [
    new Style({ fill }),
    ...cased(colour, selected ? 2.25 : 1.25),
  ]);
}

export function dotsFeature(points: Point[], radius: number, colour = "white"): Feature {
  const image = new Dot({ radius, fill: new Fill({ color: colour }), stroke: new Stroke({ color: CASING }) });
  return styled(new MultiPoint(points.map(flip)), [new Style({ image, zIndex: 2 })]);
}

export function lineFeature(points: Point[], colour: string): Feature {
  return styled(new LineString(points.map(flip)), cased(colour, 1.5));
}

/** A brush stroke before it is released; its width is in screen pixels. */
export function strokeFeature(path: Point[], colour: string, width: number): Feature {
  const stroke = new Stroke({ color: `${colour}70`, width });
  return styled(new LineString(path.map(flip)), [new Style({ stroke })]);
}

export function brushFeature(centre: Point, diameter: number, colour: string): Feature {
  return styled(new Circle(flip(centre), diameter / 2), cased(colour, 1));
}

function cased(color: string, width: number): Style[] {
  return [
    new Style({ stroke: new Stroke({ color: CASING, width: width + 1.5 }) }),
    new Style({ stroke: new Stroke({ color, width }), zIndex: 1 }),
  ];
}

function styled(geometry: Geometry, styles: Style[]): Feature {
  const feature = new Feature(geometry);
  feature.setStyle(styles);
  return feature;
}
