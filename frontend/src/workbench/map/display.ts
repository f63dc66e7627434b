/** How the analyst wants imagery shown. None of it changes what the model sees. */
import { usePreference } from "@/state/usePreference";
import type { SceneView } from "../types";

export const DIALS = {
  contrast: { label: "Contrast", min: 0.5, max: 3, step: 0.1, key: "T" },
  gamma: { label: "Gamma", min: 0.4, max: 3, step: 0.1, key: "Y" },
  opacity: { label: "Overlay opacity", min: 0, max: 0.8, step: 0.05, key: "O" },
};

export type Dial = keyof typeof DIALS;

interface Settings extends Record<Dial, number> {
  /** Red, green and blue by the raster's number of bands, since another sensor has another order. */
  bands: Record<number, number[]>;
  /** Whether each image fills the range on its own, which evens out a dark date and a bright one. */
  stretched: boolean;
}

export interface Display extends Settings {
  /** Whether the imagery differs from the usual. */
  altered: boolean;
  turn(dial: Dial, value: number): void;
  chooseBands(count: number, rgb: number[]): void;
  toggleStretch(): void;
  reset(): void;
  /** The scene, with addresses that show the chosen bands and stretch. */
  asChosen(scene: SceneView): SceneView;
}

const USUAL: Settings = { contrast: 1, gamma: 1, opacity: 0.15, bands: {}, stretched: false };

export function useDisplay(projectId: number): Display {
  const [settings, setSettings] = usePreference(`display:${projectId}`, USUAL);
  const { contrast, gamma, bands, stretched } = settings;
  return {
    ...settings,
    altered: contrast !== 1 || gamma !== 1 || stretched || Object.keys(bands).length > 0,
    turn(dial, value) {
      const { min, max } = DIALS[dial];
      setSettings({ ...settings, [dial]: Math.round(Math.min(Math.max(value, min), max) * 100) / 100 });
    },
    chooseBands: (count, rgb) => setSettings({ ...settings, bands: { ...bands, [count]: rgb } }),
    toggleStretch: () => setSettings({ ...settings, stretched: !stretched }),
    reset: () => setSettings(USUAL),
    asChosen(scene) {
      const address = (usual: string, date: number) => {
        const rgb = bands[scene.dates[date]?.bands ?? 0];
        return usual + (rgb ? `&bands=${rgb}` : "") + (stretched ? "&stretch=true" : "");
      };
      return { ...scene, images: scene.images.map(address), crops: scene.crops.map(address) };
    },
  };
}
