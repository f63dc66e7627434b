import { Divider, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { unByKey } from "ol/Observable";
import { useEffect, useLayoutEffect, useState } from "react";
import { useLocation } from "wouter";
import { api, bodyOf } from "@/api/client";
import type { Point, Project } from "@/api/types";
import { useOutbox } from "@/outbox/OutboxProvider";
import { Loaded } from "@/shell/Loaded";
import { counted } from "@/shell/wording";
import { useStore } from "@/state/Store";
import { usePreference } from "@/state/usePreference";
import { queueAddress, scenesAddress, visitAddress } from "../addresses";
import { Frame, PanelSection } from "../frame/Frame";
import { ActionButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import { flip } from "../map/coordinates";
import { Toned, useDisplayControls } from "../map/DisplayControls";
import { useDisplay } from "../map/display";
import { ScenePanes } from "../map/ScenePanes";
import { useViewer } from "../map/useViewer";
import { viewControls } from "../map/ViewControls";
import type { Viewer } from "../map/Viewer";
import type { SceneMap } from "../types";
import { AreaLegend, LabelLegend, LayerSwitch, PredictionLegend, UncertaintyLegend } from "./Legend";
import { indexAt } from "./tileMarks";
import { useAreaDrawing } from "./useAreaDrawing";
import { useMapLayers } from "./useMapLayers";
import { usePredictions } from "./usePredictions";

const MARGIN = 0.02;

/** Where each scene's map was left, so that labelling one of its tiles leads back to the same place. */
const leftAt = new Map<number, [centre: Point, resolution: number]>();

export function SceneMapPage({ project, sceneId }: { project: Project; sceneId: number }) {
  const params = { path: { project_id: project.id, scene_id: sceneId } };
  const query = useQuery({
    queryKey: ["scene map", project.id, sceneId],
    queryFn: () => bodyOf(api.GET("/api/v1/projects/{project_id}/scenes/{scene_id}/map", { params })),
  });
  // The label that led back here may still have been on its way.
  const { refetch } = query;
  const sending = useStore(useOutbox()).submissions.length > 0;
  useEffect(() => (sending ? () => void refetch() : undefined), [sending, refetch]);
  return <Loaded query={query}>{(map) => <LoadedMap project={project} map={map} />}</Loaded>;
}

function LoadedMap({ project, map }: { project: Project; map: SceneMap }) {
  const { scene, tiles } = map;
  const [, navigate] = useLocation();
  const display = useDisplay(project.id);
  const { viewer, ready } = useViewer({
    dates: scene.dates.length,
    margin: MARGIN,
    tileSize: project.tile_size,
    display,
    shown: { scene },
  });
  const [shows, setShows] = usePreference("layers", { labels: true, uncertainty: false, predictions: false });
  const mayPredict = project.role !== "analyst";
  const { predictions, status } = usePredictions(project.id, scene.id, mayPredict && shows.predictions);
  const scanned = tiles.uncertainty.some((value) => value !== null);
  useMapLayers(viewer, map, {
    labels: shows.labels,
    uncertainty: shows.uncertainty && scanned,
    predictions,
    classes: project.classes,
    opacity: display.opacity,
  });
  useSamePlace(viewer, scene.id);
  const area = useAreaDrawing(viewer, project, scene.id);
  const areaActions = project.role === "admin" ? [area.start] : [];

  function label(point: Point) {
    const tileId = tiles.id[indexAt(tiles, point)];
    if (tileId) navigate(visitAddress(project.id, { tileIds: [tileId], fromQueue: false }));
  }
  useEffect(() => {
    if (area.keys) return;
    const listeners = viewer.panes.map(({ map }) =>
      map.on("click", ({ coordinate }) => label(flip(coordinate))),
    );
    return () => unByKey(listeners);
  });

  const toggle = (name: keyof typeof shows, label: string, key: string, disabled = false): Action => ({
    label,
    keys: [key],
    disabled,
    run: () => setShows({ ...shows, [name]: !shows[name] }),
  });
  const layers = {
    labels: toggle("labels", "Labels", "1"),
    uncertainty: toggle("uncertainty", "Uncertainty", "2", !scanned),
    predictions: toggle("predictions", "Predictions", "3", !mayPredict),
  };
  const ways: Action[] = [
    { label: "All scenes", keys: ["M"], run: () => navigate(scenesAddress(project.id)) },
    { label: "The queue", keys: ["Q"], run: () => navigate(queueAddress(project.id)) },
  ];
  const open: Action = {
    label: "Label the tile in the middle",
    keys: ["Enter"],
    run: () => label(viewer.centre),
  };
  const [showsBefore, setShowsBefore] = useState(false);
  const dates: Action[] =
    scene.dates.length > 1
      ? [{ label: "Show the other date", keys: ["Space"], run: () => setShowsBefore(!showsBefore) }]
      : [];
  const viewing = viewControls(viewer);
  const displaying = useDisplayControls(display, ["contrast", "gamma", "opacity"], scene);
  const heldOut = tiles.role.filter((role) => role === "evaluation").length;

  return (
    <Frame
      project={project}
      place="scenes"
      groups={[
        { title: "Layers", actions: [...Object.values(layers), ...dates, ...areaActions] },
        { title: "Go to", actions: [open, ...ways], gestures: [["Click", "Label a tile"]] },
        viewing.group,
        { title: "Display", actions: displaying.actions },
      ]}
      question={area.keys && [...area.keys, ...(area.dialog ? [] : viewing.group.actions)]}
      rail={
        <>
          <Divider mt="auto" color="transparent" />
          {displaying.button}
          {viewing.buttons}
        </>
      }
      stageProps={{ "aria-busy": !ready }}
      stage={
        <Toned display={display}>
          <ScenePanes
            viewer={viewer}
            scene={scene}
            before={dates.length > 0 ? Number(showsBefore) : undefined}
          />
        </Toned>
      }
      foot={(area.keys ?? [...dates, ...areaActions, ...ways]).map((action) => (
        <ActionButton key={action.label} action={action} />
      ))}
    >
      <PanelSection title="Scene">
        <Text size="sm" fw={600}>
          {scene.name}
        </Text>
        <Text size="sm" c="dimmed">
          {counted(tiles.id.length, "tile")}
          {heldOut > 0 && `, ${heldOut.toLocaleString()} held out for evaluation`}.{" "}
          {area.keys ? "Click the area's corners, then press Enter." : "Click one to label it."}
        </Text>
      </PanelSection>
      <LayerSwitch action={layers.labels} on={shows.labels}>
        <LabelLegend project={project} map={map} />
      </LayerSwitch>
      <LayerSwitch
        action={layers.uncertainty}
        on={shows.uncertainty}
        whyNot="No trained model has scanned this scene."
      >
        <UncertaintyLegend map={map} />
      </LayerSwitch>
      <LayerSwitch action={layers.predictions} on={shows.predictions} whyNot="For reviewers and admins.">
        <PredictionLegend project={project} predictions={predictions} status={status} />
      </LayerSwitch>
      {(map.areas.length > 0 || tiles.role.includes("outside")) && (
        <PanelSection title="Areas">
          <AreaLegend map={map} />
        </PanelSection>
      )}
      {area.dialog}
    </Frame>
  );
}

function useSamePlace(viewer: Viewer, sceneId: number): void {
  useLayoutEffect(() => {
    const place = leftAt.get(sceneId);
    if (place) viewer.look(...place);
    const listener = viewer.map.on("moveend", () => leftAt.set(sceneId, [viewer.centre, viewer.resolution]));
    return () => unByKey(listener);
  }, [viewer, sceneId]);
}
