import { distance } from "ol/coordinate";
import { boundingExtent } from "ol/extent";
import type Feature from "ol/Feature";
import { fromExtent } from "ol/geom/Polygon";
import PointerInteraction from "ol/interaction/Pointer";
import type MapBrowserEvent from "ol/MapBrowserEvent";
import type { Point } from "@/api/types";
import { flip } from "../map/coordinates";
import type { Viewer } from "../map/Viewer";
import type { Prompt } from "../types";
import { classColour } from "./classColours";
import { isProposal } from "./edits";
import type { OutlineEditor } from "./OutlineEditor";
import {
  brushFeature,
  dotsFeature,
  lineFeature,
  objectFeature,
  overlayLayer,
  replaceFeatures,
  strokeFeature,
} from "./overlay";
import { beginGesture, type Gesture, gripOf, REACH, type ToolContext, WOBBLE } from "./tools";
import { handleNear } from "./vertices";

export interface SurfaceSettings extends ToolContext {
  classes: string[];
  opacity: number;
  /** Clicks and boxes that the server has not answered yet. */
  asked: Prompt[];
  /** While Space is held, every drag pans. */
  panning: boolean;
}

const [LEFT_BUTTON, RIGHT_BUTTON] = [0, 2];
const WHITE = "#ffffff";

/** Joins an editor to a map: the pointer goes in through the tools, and the drawing comes out as overlays. */
export class DrawingSurface {
  private readonly objects = overlayLayer();
  private readonly sketch = overlayLayer();
  private gesture: Gesture | undefined;
  private rightPress: number[] | undefined;

  constructor(
    private readonly viewer: Viewer,
    private readonly editor: OutlineEditor,
    private settings: SurfaceSettings,
  ) {}

  /** Returns the function that undoes it. */
  attach(): () => void {
    const { map, gauge } = this.viewer;
    const interaction = new PointerInteraction({
      handleDownEvent: (event) => this.press(event),
      handleDragEvent: (event) => this.drag(event),
      handleUpEvent: () => this.release(),
    });
    const listening = new AbortController();
    map.getViewport()?.addEventListener("pointerup", (event) => this.releaseRight(event), listening);
    const subscriptions = [
      this.editor.subscribe(() => this.draw()),
      gauge.subscribe(() => this.drawSketch()),
    ];
    map.addLayer(this.objects);
    map.addLayer(this.sketch);
    map.addInteraction(interaction);
    return () => {
      for (const unsubscribe of subscriptions) unsubscribe();
      listening.abort();
      map.removeLayer(this.objects);
      map.removeLayer(this.sketch);
      map.removeInteraction(interaction);
    };
  }

  configure(settings: SurfaceSettings): void {
    this.settings = settings;
    this.draw();
  }

  private press({ coordinate, originalEvent }: MapBrowserEvent): boolean {
    const { button, shiftKey, clientX, clientY } = originalEvent as PointerEvent;
    this.rightPress = button === RIGHT_BUTTON ? [clientX, clientY] : undefined;
    if (button !== LEFT_BUTTON || this.settings.panning) return false;
    const press = { point: flip(coordinate), resolution: this.viewer.resolution, shiftKey };
    this.gesture = beginGesture(this.editor, press, this.settings);
    this.draw();
    return this.gesture !== undefined;
  }

  private drag({ coordinate }: MapBrowserEvent): void {
    this.gesture?.path.push(flip(coordinate));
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

  /** A right click removes the object under it; a right drag was a pan. */
  private releaseRight(event: PointerEvent): void {
    const pressed = this.rightPress;
    this.rightPress = undefined;
    if (!pressed || distance(pressed, [event.clientX, event.clientY]) > WOBBLE || this.editor.state.hidden)
      return;
    const object = this.editor.objectAt(flip(this.viewer.map.getEventCoordinate(event) ?? []));
    if (object) this.editor.remove([object]);
  }

  private draw(): void {
    const { classes, tool, opacity } = this.settings;
    const features = this.editor.objects.flatMap((object) => {
      const selected = object.id === this.editor.state.selectedId;
      const outline = (selected && this.gesture?.reshaped?.()) || object.outline;
      const look = {
        colour: classColour(classes, object.class_name),
        opacity: object.is_box ? 0 : opacity,
        selected,
        dashed: isProposal(object) || object.is_box,
      };
      const shape = objectFeature(outline, look);
      return selected && tool === "select" ? [shape, dotsFeature(outline.flat(2), 3)] : [shape];
    });
    replaceFeatures(this.objects, this.editor.state.hidden ? [] : features);
    this.drawSketch();
  }

  private drawSketch(): void {
    const { tool, panning, asked } = this.settings;
    const cursor = panning ? "" : tool === "select" ? "default" : asked.length > 0 ? "progress" : "crosshair";
    this.viewer.map.getViewport()?.style.setProperty("cursor", cursor);
    const waiting = asked.map(({ point, box }) =>
      box ? boxFeature(box, WHITE) : dotsFeature(point ? [point] : [], 4),
    );
    replaceFeatures(this.sketch, [...waiting, ...this.toolFeatures()]);
  }

  private toolFeatures(): Feature[] {
    const { tool, classes, className, brushSize } = this.settings;
    const colour = tool === "eraser" ? WHITE : classColour(classes, className);
    const path = this.gesture?.path ?? [];
    const { pointer, resolution } = this.viewer.gauge.state;
    const { corners } = this.editor.state;

    switch (tool) {
      case "polygon": {
        const line = [...corners, ...path, ...(pointer ? [pointer] : [])];
        return [
          lineFeature(line, colour),
          dotsFeature(corners, 2.5),
          dotsFeature(corners.slice(0, 1), 5, colour),
        ];
      }
      case "assist":
        return path.length > 1
          ? [boxFeature(boundingExtent([...path.slice(0, 1), ...path.slice(-1)]), colour)]
          : [];
      case "split":
        return [lineFeature(path, WHITE)];
      case "select":
        return this.gesture || this.editor.state.hidden ? [] : this.handleFeatures(pointer, colour);
      default:
        return [
          strokeFeature(path, colour, brushSize / resolution),
          ...(pointer ? [brushFeature(pointer, brushSize, colour)] : []),
        ];
    }
  }

  private handleFeatures(pointer: Point | null, colour: string): Feature[] {
    const outline = this.editor.selected?.outline;
    if (!outline) return [];
    const { resolution } = this.viewer;
    const grip = gripOf(outline, resolution);
    const handle = pointer && handleNear(outline, pointer, REACH * resolution);
    return [
      brushFeature(grip, 2 * REACH * resolution, WHITE),
      dotsFeature([grip], 3),
      ...(handle ? [dotsFeature([handle.point], handle.exists ? 5.5 : 3.5, colour)] : []),
    ];
  }
}

function boxFeature(box: number[], colour: string): Feature {
  return lineFeature(fromExtent(box).getCoordinates().flat(), colour, true);
}
