import { Alert, Button, Divider, Group, Stack, TextInput } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, bodyOf, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { Aside, Card } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { type Fields, Form } from "@/shell/Form";
import { IN_HEADING } from "@/shell/FormDialog";
import { counted } from "@/shell/wording";
import { BudgetFields, budgetIn } from "../overview/BudgetFields";
import { Columns, pathIn, type Standing } from "../pages";
import { FileDrop } from "../uploads/FileDrop";
import { useUploads } from "../uploads/Uploads";
import { addScene, prepareEvaluation } from "./adding";
import { EvaluationFields, evaluationIn } from "./EvaluationFields";
import { ImportFolders } from "./ImportFolders";
import { LeftOutFiles } from "./LeftOutFiles";
import { PlannedScenes, UnpairedFiles } from "./PlannedScenes";
import { Tiling } from "./Tiling";
import { filesOf, type PlannedScene, usePlan } from "./usePlan";

const WHAT_TO_DROP: Record<Project["kind"], string> = {
  objects:
    "Drop scenes here, as files or folders: GeoTIFF, JPEG 2000, NITF, PNG, JPEG or WebP, with their sidecars. A vendor's delivery becomes one scene.",
  change:
    "Drop both dates here, as files or folders. They are paired by name (before/port.tif and after/port.tif, or port_2019.tif and port_2024.tif), by footprint and date, or by a pairs.csv among them.",
};

/** For a project with no scenes, this is also where tiles, evaluation and budget are decided. */
export function AddScenesPage({ project, status }: Standing) {
  const { pool, evaluation, ingesting } = status.scenes;
  const [first] = useState(pool + evaluation + ingesting === 0);
  const [added, setAdded] = useState<PlannedScene[]>([]);
  const [stage, setStage] = useState("");
  const [, navigate] = useLocation();
  const client = useQueryClient();
  const [adding, setAdding] = useState(false);
  const { uploads, sending, arrived } = useUploads(project, "scenes");
  const plan = usePlan(project, arrived, { paused: sending || adding });
  const refused = plan.scenes.filter(({ refusal }) => refusal);
  const wantsCrs = [...plan.scenes.flatMap(({ dates }) => dates), ...plan.unpaired].some(
    ({ raster }) => raster.lacks_crs,
  );

  function remove(paths: string[]) {
    const ids = new Set(plan.idsOf(paths));
    uploads.remove(({ uploadId }) => uploadId !== undefined && ids.has(uploadId));
    plan.forget(paths);
  }

  /** Those of the files of some scenes that no other needs. */
  function ownFiles(scenes: PlannedScene[], among: PlannedScene[]): string[] {
    const needed = new Set(filesOf(among.flatMap((other) => (scenes.includes(other) ? [] : other.dates))));
    return filesOf(scenes.flatMap(({ dates }) => dates)).filter((path) => !needed.has(path));
  }

  function drop(scenes: PlannedScene[], among = plan.scenes) {
    for (const scene of scenes) if (scene.dates.length === 2) plan.part(scene);
    remove(ownFiles(scenes, among));
  }

  async function addAll(scenes: PlannedScene[]): Promise<boolean> {
    let left = scenes;
    for (const [index, scene] of scenes.entries()) {
      if (scene.impossible) continue;
      setStage(`Adding scene ${index + 1} of ${scenes.length}.`);
      const own = ownFiles([scene], left);
      const keep = plan.idsOf(filesOf(scene.dates).filter((path) => !own.includes(path)));
      const refusal = await addScene(project, scene, { uploads: plan.uploadsOf(scene), keep });
      if (refusal) {
        plan.describe(scene, { refusal });
      } else {
        drop([scene], left);
        left = left.filter((other) => other !== scene);
        setAdded((earlier) => [...earlier, scene]);
      }
    }
    if (left.length === 0) remove([...filesOf(plan.unpaired), ...plan.leftOut.map(({ path }) => path)]);
    return left.length === 0;
  }

  /** Resolves to the page to go on to, unless a scene was refused. */
  async function begin(fields: Fields): Promise<string | null> {
    if (!first) return (await addAll(plan.scenes)) ? "/scenes" : null;
    const here = inProject(project.id);
    if (added.length === 0) {
      const body = { tile_size: fields.number("size"), resolution: fields.numberOrNull("resolution") };
      await bodyOf(api.PATCH("/api/v1/projects/{project_id}", { ...here, body }));
    }
    await bodyOf(api.PUT("/api/v1/projects/{project_id}/budget", { ...here, body: budgetIn(fields) }));
    if (!(await addAll(plan.scenes))) return null;
    const wanted = evaluationIn(fields);
    if (wanted.percent || wanted.sample || wanted.willImport)
      await prepareEvaluation(project, wanted, setStage);
    return wanted.willImport ? "/labels/import?only=evaluation" : "";
  }

  const start = useMutation({
    mutationFn: begin,
    onMutate: () => setAdding(true),
    onSettled: () => setAdding(false),
    onSuccess: () => client.invalidateQueries(),
  });
  useWindowEvent("beforeunload", (event) => {
    if (start.isPending) event.preventDefault();
  });

  const side = (
    <Card
      title={first ? "Tiles, evaluation and budget" : "Estimate"}
      actions={first && <Aside>Step 2 of 2</Aside>}
    >
      <Form
        deliberate
        onSubmit={(fields) =>
          start.mutate(fields, { onSuccess: (next) => next !== null && navigate(pathIn(project, next)) })
        }
      >
        <Tiling
          project={project}
          plan={plan}
          settled={!sending && !start.isPending && plan.current}
          adjustable={first && added.length === 0}
        />
        {first && (
          <>
            <Divider label="Evaluation, which measures F1" labelPosition="left" my={-6} />
            <EvaluationFields
              project={project}
              ticked={[...added, ...plan.scenes].filter(({ heldOut }) => heldOut).length}
            />
            <Divider label="Budget" labelPosition="left" my={-6} />
            <BudgetFields budget={status.budget} />
          </>
        )}
        <Failure error={start.error} />
        <Button
          type="submit"
          loading={start.isPending}
          disabled={sending || !plan.current || plan.scenes.length + added.length === 0}
        >
          {first ? "Start the project" : "Add the scenes"}
        </Button>
        {start.isPending && (
          <Aside>
            <span role="status">{stage}</span>
          </Aside>
        )}
      </Form>
    </Card>
  );
  return (
    <Columns side={side}>
      <Card title="Imagery">
        <FileDrop uploads={uploads} disabled={start.isPending}>
          {WHAT_TO_DROP[project.kind]}
        </FileDrop>
        {(wantsCrs || plan.crs) && (
          <TextInput
            label="CRS"
            description="For the rasters that have a world file but state no CRS. Without one, labels export in pixels."
            placeholder="EPSG:32631"
            defaultValue={plan.crs}
            disabled={start.isPending}
            onBlur={(event) => plan.setCrs(event.target.value.trim())}
            onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
          />
        )}
        <Failure error={plan.error} />
      </Card>
      {refused.length > 0 && !start.isPending && (
        <Alert color="red" py="xs">
          <Group justify="space-between" gap="xs">
            {added.length > 0
              ? `${counted(added.length, "scene")} added, and ${refused.length} refused.`
              : `${counted(refused.length, "scene")} refused.`}{" "}
            Correct what is listed below.
            <Button {...IN_HEADING} onClick={() => drop(refused)}>
              Leave the refused out
            </Button>
          </Group>
        </Alert>
      )}
      <Stack inert={start.isPending}>
        {plan.scenes.length > 0 && <PlannedScenes kind={project.kind} plan={plan} drop={drop} />}
        {plan.unpaired.length > 0 && !sending && <UnpairedFiles plan={plan} remove={remove} />}
        {plan.leftOut.length > 0 && !sending && <LeftOutFiles plan={plan} remove={remove} />}
        <ImportFolders project={project} />
      </Stack>
    </Columns>
  );
}
