import type BaseLayer from "ol/layer/Base";
import { useEffect } from "react";
import type { Viewer } from "../map/Viewer";
import { classColour } from "../outlines/classColours";
import { rectangle } from "../outlines/geometry";
import { objectFeature, overlayLayer, replaceFeatures } from "../outlines/overlay";
import type { Predictions, SceneMap } from "../types";
import { AREAS, boxAt, indexAt, marksLayer, PREDICTED } from "./tileMarks";

interface Wanted {
  labels: boolean;
  uncertainty: boolean;
  predictions: Predictions | undefined;
  classes: string[];
  opacity: number;
}

/** Lays the tiles' marks, the objects and the predictions over each pane, and marks the tile under the pointer. */
export function useMapLayers(viewer: Viewer, { tiles, objects, areas }: SceneMap, wanted: Wanted): void {
  const { labels, uncertainty, predictions, classes, opacity } = wanted;
  useEffect(() => {
    const predicted = new Set(predictions?.changed_tiles);
    const outlines = () => [
      ...areas.map(({ outline, kind }) =>
        objectFeature(outline, {
          colour: AREAS[kind],
          opacity: 0,
          dashed: kind === "exclusion",
          selected: true,
        }),
      ),
      ...(labels ? objects : []).map(({ outline, class_name }) =>
        objectFeature(outline, { colour: classColour(classes, class_name), opacity }),
      ),
      ...(predictions?.objects ?? []).map(({ outline }) =>
        objectFeature(outline, { colour: PREDICTED, opacity: 0, dashed: true }),
      ),
    ];
    return onEachPane(viewer, () => {
      const drawn = overlayLayer();
      replaceFeatures(drawn, outlines());
      return [marksLayer(tiles, { labels, uncertainty, predicted, opacity }), drawn];
    });
  }, [viewer, tiles, objects, areas, labels, uncertainty, predictions, classes, opacity]);

  useEffect(() => {
    const layers = viewer.panes.map(overlayLayer);
    const unsubscribe = viewer.gauge.subscribe(() => {
      const index = indexAt(tiles, viewer.gauge.state.pointer ?? []);
      const look = { colour: "#ffffff", opacity: 0.1 };
      for (const layer of layers) {
        layer.setZIndex(1);
        replaceFeatures(layer, index < 0 ? [] : [objectFeature(rectangle(boxAt(tiles, index)), look)]);
      }
    });
    const remove = onEachPane(viewer, (date) => layers.slice(date, date + 1));
    return () => {
      unsubscribe();
      remove();
    };
  }, [viewer, tiles]);
}

/** Returns the function that takes the layers off again. */
function onEachPane(viewer: Viewer, make: (date: number) => BaseLayer[]): () => void {
  const added = viewer.panes.flatMap(({ map }, date) => make(date).map((layer) => ({ map, layer })));
  for (const { map, layer } of added) map.addLayer(layer);
  return () => {
    for (const { map, layer } of added) map.removeLayer(layer);
  };
}
