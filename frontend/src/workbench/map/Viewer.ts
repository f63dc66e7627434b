import { buffer, getCenter, getForViewAndSize } from "ol/extent";
import Feature from "ol/Feature";
import Polygon, { fromExtent } from "ol/geom/Polygon";
import DragPan from "ol/interaction/DragPan";
import MouseWheelZoom from "ol/interaction/MouseWheelZoom";
import PinchZoom from "ol/interaction/PinchZoom";
import TileLayer from "ol/layer/Tile";
import VectorLayer from "ol/layer/Vector";
import OlMap from "ol/Map";
import Projection from "ol/proj/Projection";
import VectorSource from "ol/source/Vector";
import View from "ol/View";
import type { Point } from "@/api/types";
import { Store } from "@/state/Store";
import type { Box, SceneView } from "../types";
import { extentOf, flip } from "./coordinates";
import { IMAGE_RETRY_MS, imageSource, loadExtent } from "./imagery";

/** What to show: a tile, or the whole scene. */
export interface Subject {
  scene: SceneView;
  tile?: Box;
}

export interface Framing {
  dates: number;
  /** The ground shown on each side of the subject, as a share of its size. */
  margin: number;
  /** A tile that the scene's edge has cut short is shown at the scale of a whole one. */
  tileSize: number;
}

interface State {
  /** The key of the subject that is on screen with its imagery. No other may be answered. */
  painted: string | null;
  failing: boolean;
}

const FAR_AWAY = 1e6;
const CLOSE_UP_SPAN = 1.6;
/** In scene pixels. */
const SMALLEST_CLOSE_UP = 24;
const PROJECTION = new Projection({ code: "scene", units: "pixels" });

export function keyOfSubject(subject: Subject): string {
  return [groundOf(subject), subject.scene.images].join();
}

function groundOf({ scene, tile }: Subject): string {
  return [scene.id, tile?.x, tile?.y].join();
}

/** The pointer and the zoom, apart from the viewer's state because they change at every movement. */
export class Gauge extends Store<{ pointer: Point | null; resolution: number }> {
  override update = super.update;
}

class EagerMap extends OlMap {
  /** Asks for the view's blocks now, and not after a frame: prefetched ones then show with no blank between. */
  loadNow(): void {
    this.renderSync();
    this.handlePostRender();
  }
}

/** A scene's imagery, in one pane for each date. The panes pan and zoom together. */
export class Viewer extends Store<State> {
  readonly panes: { map: EagerMap; imagery: TileLayer }[];
  readonly gauge = new Gauge({ pointer: null, resolution: 1 });
  private readonly boundary = new VectorSource();
  private readonly view = new View({
    projection: PROJECTION,
    minResolution: 1 / 48,
    maxResolution: 4096,
    enableRotation: false,
  });
  private subject: Subject | undefined;
  private images = "";

  constructor(private readonly framing: Framing) {
    super({ painted: null, failing: false });
    this.panes = Array.from({ length: framing.dates }, () => this.makePane());
    this.map.on("change:size", () => this.fit());
    this.view.on("change:resolution", () => this.gauge.update({ resolution: this.resolution }));
  }

  get map(): OlMap {
    return this.panes[0]?.map as OlMap;
  }

  /** Scene pixels to one screen pixel. */
  get resolution(): number {
    return this.view.getResolution() ?? 1;
  }

  get centre(): Point {
    return flip(this.view.getCenter() ?? []);
  }

  show(subject: Subject | undefined): void {
    const earlier = this.subject;
    if ((subject && keyOfSubject(subject)) === (earlier && keyOfSubject(earlier))) return;
    this.subject = subject;
    this.update({ painted: null, failing: false });
    if (!subject) return;
    this.showImages(subject.scene);
    // Other bands of the same ground leave the view where it is.
    if (!earlier || groundOf(earlier) !== groundOf(subject)) {
      this.showBoundary(subject.tile);
      this.fit();
    }
    for (const { map } of this.panes) map.loadNow();
    void this.awaitImagery(subject);
  }

  prefetch(subject: Subject): void {
    const { center, resolution, size } = this.frame(subject);
    const extent = getForViewAndSize(center, resolution, 0, size);
    loadExtent(subject.scene, extent, resolution, "low").catch(() => {}); // tried again when it is shown
  }

  fit(): void {
    if (!this.subject) return;
    const { center, resolution } = this.frame(this.subject);
    this.look(flip(center), resolution);
  }

  look(centre: Point, resolution: number): void {
    this.view.cancelAnimations();
    this.view.setCenter(flip(centre));
    this.view.setResolution(resolution);
  }

  /** Brings some ground, given by its corners, to the middle and fills most of the screen with it. */
  closeIn([left = 0, top = 0, right = 0, bottom = 0]: number[]): void {
    const side = Math.max(right - left, bottom - top, SMALLEST_CLOSE_UP);
    this.look(
      [(left + right) / 2, (top + bottom) / 2],
      (CLOSE_UP_SPAN * side) / Math.min(...(this.map.getSize() ?? [1])),
    );
  }

  zoom(factor: number): void {
    this.view.adjustResolution(1 / factor);
  }

  /** By screen pixels. */
  pan(right: number, up: number): void {
    this.view.adjustCenter([right * this.resolution, up * this.resolution]);
  }

  private makePane() {
    const imagery = new TileLayer({ className: "imagery" });
    const map = new EagerMap({
      view: this.view,
      layers: [imagery, boundaryLayer(this.boundary)],
      controls: [],
      interactions: [
        new DragPan({ condition: () => true }),
        new PinchZoom(),
        new MouseWheelZoom({ duration: 120 }),
      ],
      maxTilesLoading: 64,
    });
    this.followPointer(map);
    return { map, imagery };
  }

  /** The ground also moves under a still pointer: by the keys, and to the next tile. */
  private followPointer(map: OlMap): void {
    let pixel: number[] | undefined;
    const report = () =>
      this.gauge.update({ pointer: pixel ? flip(map.getCoordinateFromPixel(pixel)) : null });
    map.on("pointermove", (event) => {
      pixel = event.pixel;
      report();
    });
    map.on("moveend", () => pixel && report());
    map.getViewport()?.addEventListener("pointerleave", () => {
      pixel = undefined;
      report();
    });
  }

  private frame({ scene, tile }: Subject) {
    const [width = 100, height = 100] = (this.map.getSize() ?? []).map((length) => Math.max(length, 100));
    const box = tile ?? { ...scene, x: 0, y: 0 };
    const fitting = tile
      ? this.framing.tileSize / Math.min(width, height)
      : Math.max(box.width / width, box.height / height);
    return {
      center: getCenter(extentOf(box)),
      resolution: fitting * (1 + 2 * this.framing.margin),
      size: [width, height],
    };
  }

  private showImages(scene: SceneView): void {
    if (scene.images.join() === this.images) return;
    this.images = scene.images.join();
    scene.images.forEach((template, date) => {
      this.panes[date]?.imagery.setSource(imageSource(scene, template, PROJECTION));
    });
  }

  private showBoundary(tile: Box | undefined): void {
    this.boundary.clear();
    if (!tile) return;
    const boxes = [buffer(extentOf(tile), FAR_AWAY), extentOf(tile)];
    this.boundary.addFeature(
      new Feature(new Polygon(boxes.flatMap((box) => fromExtent(box).getCoordinates()))),
    );
  }

  private async awaitImagery(subject: Subject): Promise<void> {
    const { scene, tile = { ...scene, x: 0, y: 0 } } = subject;
    try {
      await loadExtent(scene, extentOf(tile), this.frame(subject).resolution);
      await Promise.all(this.panes.map(({ map }) => rendered(map)));
      if (subject === this.subject) this.update({ painted: keyOfSubject(subject), failing: false });
    } catch {
      if (subject !== this.subject) return;
      this.update({ failing: true });
      setTimeout(() => this.awaitImagery(subject), IMAGE_RETRY_MS);
    }
  }
}

function rendered(map: OlMap): Promise<unknown> {
  map.render();
  return new Promise((resolve) => map.once("rendercomplete", resolve));
}

/** Shades the surroundings, and draws the tile's edge light on dark so that it shows on any ground. */
function boundaryLayer(source: VectorSource): VectorLayer {
  return new VectorLayer({
    source,
    updateWhileAnimating: true,
    updateWhileInteracting: true,
    style: [
      { "fill-color": "rgba(10, 12, 16, 0.3)", "stroke-color": "rgba(0, 0, 0, 0.55)", "stroke-width": 3.5 },
      { "stroke-color": "white", "stroke-width": 1.5 },
    ],
  });
}
