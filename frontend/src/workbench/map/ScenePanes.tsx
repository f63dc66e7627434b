import "ol/ol.css";
import type OlMap from "ol/Map";
import { useLayoutEffect, useRef } from "react";
import classes from "./ScenePanes.module.css";
import type { SceneView } from "./SceneView";

export function ScenePanes({ view }: { view: SceneView }) {
  return (
    <div className={classes.panes}>
      {view.panes.map(({ name, map }) => (
        <Pane key={name} name={name} map={map} captioned={view.panes.length > 1} />
      ))}
    </div>
  );
}

function Pane({ name, map, captioned }: { name: string; map: OlMap; captioned: boolean }) {
  const target = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    map.setTarget(target.current ?? undefined);
    return () => map.setTarget(undefined);
  }, [map]);
  return (
    // The right button pans, so it must not open the browser's menu.
    <section className={classes.pane} aria-label={name} onContextMenu={(event) => event.preventDefault()}>
      <div ref={target} className={classes.map} />
      {captioned && <span className={classes.caption}>{name}</span>}
    </section>
  );
}
