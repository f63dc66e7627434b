import { Button, Modal, TextInput } from "@mantine/core";
import type Polygon from "ol/geom/Polygon";
import Draw from "ol/interaction/Draw";
import { unByKey } from "ol/Observable";
import { useEffect, useMemo, useState } from "react";
import { api, inProject } from "@/api/client";
import type { Outline, Project } from "@/api/types";
import { useChange } from "@/api/useChange";
import { AREA_KINDS, type AreaKind, WHAT_AREAS_DO } from "@/console/areas/wording";
import { Aside } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { type Fields, Form } from "@/shell/Form";
import { Options } from "@/shell/Options";
import type { Action } from "../keys/actions";
import { flipOutline } from "../map/coordinates";
import type { Viewer } from "../map/Viewer";

/** Drawing an area corner by corner, and then naming it. `keys` take the page's place meanwhile. */
export function useAreaDrawing(viewer: Viewer, project: Project, sceneId: number) {
  const [drawing, setDrawing] = useState(false);
  const [outline, setOutline] = useState<Outline>();
  // Either date of a pair may be on top.
  const pens = useMemo(
    () => viewer.panes.map(({ map }) => ({ map, pen: new Draw({ type: "Polygon", stopClick: true }) })),
    [viewer],
  );
  useEffect(() => {
    if (!drawing) return;
    const listeners = pens.map(({ map, pen }) => {
      map.addInteraction(pen);
      return pen.on("drawend", ({ feature }) => {
        setOutline(flipOutline([(feature.getGeometry() as Polygon).getCoordinates()]));
        setDrawing(false);
      });
    });
    return () => {
      unByKey(listeners);
      for (const { map, pen } of pens) map.removeInteraction(pen);
    };
  }, [pens, drawing]);
  const withPens = (step: "finishDrawing" | "removeLastPoint") => () => {
    for (const { pen } of pens) pen[step]();
  };

  const start: Action = { label: "Draw an area", keys: ["A"], run: () => setDrawing(true) };
  const steps: Action[] = [
    { label: "Finish the area", keys: ["Enter"], run: withPens("finishDrawing") },
    { label: "Take a corner back", keys: ["Backspace"], run: withPens("removeLastPoint") },
    { label: "Cancel", keys: ["Escape"], run: () => setDrawing(false) },
  ];
  const close = () => setOutline(undefined);
  const dialog = outline && (
    <Modal opened onClose={close} title="Name the area">
      <Naming project={project} sceneId={sceneId} outline={outline} done={close} />
    </Modal>
  );
  return { start, keys: drawing ? steps : outline && [], dialog };
}

interface Props {
  project: Project;
  sceneId: number;
  outline: Outline;
  done(): void;
}

function Naming({ project, sceneId, outline, done }: Props) {
  const add = useChange((fields: Fields) =>
    api.POST("/api/v1/projects/{project_id}/areas", {
      ...inProject(project.id),
      body: { name: fields.text("name"), kind: fields.text("kind") as AreaKind, outline, scene_id: sceneId },
    }),
  );
  return (
    <Form onSubmit={(fields) => add.mutate(fields, { onSuccess: done })}>
      <TextInput name="name" label="Name" required maxLength={200} data-autofocus />
      <Options name="kind" label="Kind" of={AREA_KINDS} />
      <Aside>{WHAT_AREAS_DO}</Aside>
      <Failure error={add.error} />
      <Button type="submit" loading={add.isPending}>
        Add the area
      </Button>
    </Form>
  );
}
