import ScaleLine from "ol/control/ScaleLine";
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
import type { Lease, LeasedScene } from "@/api/types";
import { Store } from "@/state/Store";
import { extentOf } from "./coordinates";
import { IMAGE_RETRY_MS, imageSource, loadExtent } from "./imagery";

export interface Framing {
  /** One pane for each of the scene's images, named for screen readers and, if several, on screen. */
  panes: string[];
  /** Ground shown on each side of the tile, as a share of its size. */
  margin: number;
}

interface State {
  /** The tile whose imagery has arrived. No other may be answered. */
  loadedTileId: number | null;
  failing: boolean;
}

const FAR_AWAY = 1e6;

/** The imagery around one tile at a time, in panes that pan and zoom together. */
export class SceneView extends Store<State> {
  readonly panes: { name: string; map: OlMap; imagery: TileLayer }[];
  private readonly scaleLine = new ScaleLine();
  private readonly boundary = new VectorSource();
  private readonly projection = new Projection({
    code: "scene",
    units: "m",
    getPointResolution: (resolution) => resolution * (this.scene?.metres_per_pixel ?? 1),
  });
  private readonly view = new View({
    projection: this.projection,
    minResolution: 1 / 48,
    maxResolution: 512,
    enableRotation: false,
  });
  private lease: Lease | null = null;
  private scene: LeasedScene | undefined;

  constructor(private readonly framing: Framing) {
    super({ loadedTileId: null, failing: false });
    this.panes = framing.panes.map((name) => {
      const imagery = new TileLayer();
      const map = new OlMap({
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
      return { name, map, imagery };
    });
  }

  get map(): OlMap {
    return this.panes[0]?.map as OlMap;
  }

  show(lease: Lease | null): void {
    if (lease?.tile.id === this.lease?.tile.id) return;
    this.lease = lease;
    this.update({ loadedTileId: null, failing: false });
    if (!lease) return;
    if (lease.scene.id !== this.scene?.id) this.showScene(lease.scene);

    const extent = extentOf(lease.tile);
    const rings = [buffer(extent, FAR_AWAY), extent].flatMap((box) => fromExtent(box).getCoordinates());
    this.boundary.clear();
    this.boundary.addFeature(new Feature(new Polygon(rings)));
    this.fit();
    void this.awaitImagery(lease);
  }

  prefetch(lease: Lease): void {
    const { center, resolution, size } = this.frame(lease);
    const extent = getForViewAndSize(center, resolution, 0, size);
    loadExtent(lease.scene, extent, resolution, "low").catch(() => {}); // tried again when it is shown
  }

  fit(): void {
    if (!this.lease) return;
    const { center, resolution } = this.frame(this.lease);
    this.view.cancelAnimations();
    this.view.setCenter(center);
    this.view.setResolution(resolution);
  }

  zoom(factor: number): void {
    this.view.adjustResolution(1 / factor);
  }

  /** By screen pixels. */
  pan(right: number, up: number): void {
    const resolution = this.view.getResolution() ?? 1;
    this.view.adjustCenter([right * resolution, up * resolution]);
  }

  private frame({ tile }: Lease) {
    const size = (this.map.getSize() ?? [0, 0]).map((length) => Math.max(length, 100));
    const ground = Math.max(tile.width, tile.height) * (1 + 2 * this.framing.margin);
    return { center: getCenter(extentOf(tile)), resolution: ground / Math.min(...size), size };
  }

  private showScene(scene: LeasedScene): void {
    this.scene = scene;
    scene.images.forEach((template, index) => {
      this.panes[index]?.imagery.setSource(imageSource(scene, template, this.projection));
    });
    this.map.removeControl(this.scaleLine);
    if (scene.metres_per_pixel) this.map.addControl(this.scaleLine);
  }

  private async awaitImagery(lease: Lease): Promise<void> {
    const loading = loadExtent(lease.scene, extentOf(lease.tile), this.frame(lease).resolution);
    const loaded = await loading.then(
      () => true,
      () => false,
    );
    if (lease !== this.lease) return;
    this.update({ loadedTileId: loaded ? lease.tile.id : null, failing: !loaded });
    if (!loaded) setTimeout(() => this.awaitImagery(lease), IMAGE_RETRY_MS);
  }
}

/** Shades the surroundings, and draws the tile's edge light on dark so that it shows on any ground. */
function boundaryLayer(source: VectorSource): VectorLayer {
  return new VectorLayer({
    source,
    updateWhileAnimating: true,
    updateWhileInteracting: true,
    style: [
      { "fill-color": "rgba(10, 12, 16, 0.3)", "stroke-color": "rgba(0, 0, 0, 0.55)", "stroke-width": 3 },
      { "stroke-color": "white", "stroke-width": 1 },
    ],
  });
}
