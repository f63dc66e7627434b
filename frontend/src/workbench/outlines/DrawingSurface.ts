import type Feature from "ol/Feature";
import PointerInteraction from "ol/interaction/Pointer";
import VectorLayer from "ol/layer/Vector";
import type OlMap from "ol/Map";
import type MapBrowserEvent from "ol/MapBrowserEvent";
import VectorSource from "ol/source/Vector";
import type { Point } from "@/api/types";
import { flip } from "../map/coordinates";
import { classColour } from "./classColours";
import type { OutlineEditor } from "./OutlineEditor";
import { brushFeature, dotsFeature, lineFeature, objectFeature, strokeFeature } from "./overlay";
import { beginGesture, type Gesture, REACH, type ToolSettings } from "./tools";
import { handleNear } from "./vertices";

export interface SurfaceSettings extends ToolSettings {
  classes: string[];
  /** While Space is held, every drag pans. */
  panning: boolean;
}

const LEFT_BUTTON = 0;

/** Joins an editor to a map: the pointer goes in through the tools, and the drawing comes out as overlays. */
export class DrawingSurface {
  private readonly objects = overlayLayer();
  private readonly sketch = overlayLayer();
  private gesture: Gesture | undefined;
  private pointer: Point | undefined;

  constructor(
    private readonly map: OlMap,
    private readonly editor: OutlineEditor,
    private settings: SurfaceSettings,
  ) {}

  /** Returns the function that undoes it. */
  attach(): () => void {
    const { map } = this;
    const interaction = new PointerInteraction({
      handleDownEvent: (event) => this.press(event),
      handleDragEvent: (event) => this.move(event),
      handleMoveEvent: (event) => this.move(event),
      handleUpEvent: () => this.release(),
    });
    const leave = () => {
      this.pointer = undefined;
      this.drawSketch();
    };
    const unsubscribe = this.editor.subscribe(() => this.draw());
    map.addLayer(this.objects);
    map.addLayer(this.sketch);
    map.addInteraction(interaction);
    map.getViewport().addEventListener("pointerleave", leave);
    return () => {
      unsubscribe();
      map.removeLayer(this.objects);
      map.removeLayer(this.sketch);
      map.removeInteraction(interaction);
      map.getViewport().removeEventListener("pointerleave", leave);
    };
  }

  configure(settings: SurfaceSettings): void {
    this.settings = settings;
    this.draw();
  }

  private get resolution(): number {
    return this.map.getView().getResolution() ?? 1;
  }

  private press({ coordinate, originalEvent }: MapBrowserEvent): boolean {
    const { button, shiftKey } = originalEvent as PointerEvent;
    if (button !== LEFT_BUTTON || this.settings.panning) return false;
    const press = { point: flip(coordinate), resolution: this.resolution, shiftKey };
    this.gesture = beginGesture(this.editor, press, this.settings);
    this.draw();
    return this.gesture !== undefined;
  }

  private move({ coordinate }: MapBrowserEvent): void {
    this.pointer = flip(coordinate);
    this.gesture?.path.push(this.pointer);
    if (this.gesture?.reshaped) this.draw();
    else this.drawSketch();
  }

  private release(): boolean {
    const { gesture } = this;
    this.gesture = undefined;
    gesture?.finish();
    this.draw();
    return false;
  }

  private draw(): void {
    const { classes, tool } = this.settings;
    const features = this.editor.objects.flatMap((object) => {
      const selected = object.id === this.editor.state.selectedId;
      const outline = (selected && this.gesture?.reshaped?.()) || object.outline;
      const shape = objectFeature(outline, classColour(classes, object.class_name), selected);
      return selected && tool === "select" ? [shape, dotsFeature(outline.flat(2), 3.5)] : [shape];
    });
    replaceFeatures(this.objects, this.editor.state.hidden ? [] : features);
    this.drawSketch();
  }

  private drawSketch(): void {
    const { tool, panning } = this.settings;
    this.map.getViewport().style.cursor = panning ? "" : tool === "select" ? "default" : "crosshair";
    replaceFeatures(this.sketch, this.sketchFeatures());
  }

  private sketchFeatures(): Feature[] {
    const { tool, classes, className, brushSize } = this.settings;
    const colour = tool === "eraser" ? "#ffffff" : classColour(classes, className);
    const path = this.gesture?.path ?? [];
    const { pointer } = this;
    const { corners } = this.editor.state;

    if (tool === "polygon") {
      const line = [...corners, ...path, ...(pointer ? [pointer] : [])];
      return [
        lineFeature(line, colour),
        dotsFeature(corners, 2.5),
        dotsFeature(corners.slice(0, 1), 5, colour),
      ];
    }
    if (!pointer) return [];
    if (tool === "select") {
      const handle = handleNear(this.editor.selected?.outline ?? [], pointer, REACH * this.resolution);
      return handle && !this.gesture ? [dotsFeature([handle.point], handle.exists ? 5.5 : 3.5, colour)] : [];
    }
    return [
      strokeFeature(path, colour, brushSize / this.resolution),
      brushFeature(pointer, brushSize, colour),
    ];
  }
}

function overlayLayer(): VectorLayer<VectorSource> {
  const source = new VectorSource({ useSpatialIndex: false });
  return new VectorLayer({ source, updateWhileAnimating: true, updateWhileInteracting: true });
}

function replaceFeatures(layer: VectorLayer<VectorSource>, features: Feature[]): void {
  layer.getSource()?.clear(true);
  layer.getSource()?.addFeatures(features);
}
