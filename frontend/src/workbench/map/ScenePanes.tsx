import "ol/ol.css";
import type OlMap from "ol/Map";
import { type CSSProperties, type ReactNode, useLayoutEffect, useRef } from "react";
import { day } from "@/shell/wording";
import type { SceneView } from "../types";
import { Readout } from "./Readout";
import classes from "./ScenePanes.module.css";
import type { Viewer } from "./Viewer";

interface Props {
  viewer: Viewer;
  scene: SceneView | undefined;
  /** Lays the two dates over each other, with this share of the width showing the earlier. */
  before?: number;
  children?: ReactNode;
}

export function ScenePanes({ viewer, scene, before, children }: Props) {
  const names = viewer.panes.length > 1 ? ["Before", "After"] : ["Imagery"];
  return (
    <div
      className={classes.panes}
      data-stacked={before === undefined ? undefined : true}
      style={{ "--before": `${100 * (before ?? 0)}%` } as CSSProperties}
    >
      {viewer.panes.map(({ map }, date) => (
        <Pane key={names[date]} name={names[date]} map={map}>
          {scene && names.length > 1 && <span className={classes.caption}>{spellDate(scene, date)}</span>}
        </Pane>
      ))}
      {scene && <Readout viewer={viewer} scene={scene} />}
      {children}
    </div>
  );
}

export function spellDate(scene: SceneView, date: number): string {
  const name = date === 0 ? "Before" : "After";
  const acquired = scene.dates[date]?.acquired_at;
  return acquired ? `${name} · ${day(acquired)}` : name;
}

function Pane({ name, map, children }: { name: string | undefined; map: OlMap; children: ReactNode }) {
  const target = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    map.setTarget(target.current ?? undefined);
    return () => map.setTarget(undefined);
  }, [map]);
  return (
    // The right button pans, so it must not open the browser's menu.
    <section className={classes.pane} aria-label={name} onContextMenu={(event) => event.preventDefault()}>
      <div ref={target} className={classes.map} />
      {children}
    </section>
  );
}
