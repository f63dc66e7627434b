import { Alert, Button, Divider, Group, Stack } from "@mantine/core";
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
import { PlannedScenes, UnpairedFiles } from "./PlannedScenes";
import { Tiling } from "./Tiling";
import { inspectRaster, type PlannedScene, type Raster, usePlan } from "./usePlan";

const WHAT_TO_DROP: Record<Project["kind"], string> = {
  objects: "Drop scenes here, as files or folders: GeoTIFF, JPEG 2000, NITF, PNG, JPEG or WebP.",
  change:
    "Drop both dates here, as files or folders. They are paired by name and date, as in before/port.tif and after/port.tif, or port_2019.tif and port_2024.tif.",
};

/** For a project with no scenes, this is also where tiles, evaluation and budget are decided. */
export function AddScenesPage({ project, status }: Standing) {
  const { pool, evaluation, ingesting } = status.scenes;
  const [first] = useState(pool + evaluation + ingesting === 0);
  const [added, setAdded] = useState<PlannedScene[]>([]);
  const [stage, setStage] = useState("");
  const [, navigate] = useLocation();
  const client = useQueryClient();
  const { uploads, sending, arrived } = useUploads(project, "scenes", (id) => inspectRaster(project.id, id));
  const plan = usePlan(project, arrived);
  const refused = plan.scenes.filter(({ refusal }) => refusal);

  function remove(files: Raster[]) {
    uploads.remove(({ result }) => files.some(({ id }) => id === result?.id));
    plan.forget(files);
  }

  async function addAll(scenes: PlannedScene[]): Promise<boolean> {
    let all = true;
    for (const [index, scene] of scenes.entries()) {
      setStage(`Adding scene ${index + 1} of ${scenes.length}.`);
      const refusal = await addScene(project, scene);
      if (refusal) {
        plan.describe(scene, { refusal });
        all = false;
      } else {
        remove(scene.files);
        setAdded((earlier) => [...earlier, scene]);
      }
    }
    if (all) remove(plan.unpaired);
    return all;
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

  const start = useMutation({ mutationFn: begin, onSuccess: () => client.invalidateQueries() });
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
          scenes={plan.scenes}
          settled={!sending && !start.isPending}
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
          disabled={sending || plan.scenes.length + added.length === 0}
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
      </Card>
      {refused.length > 0 && !start.isPending && (
        <Alert color="red" py="xs">
          <Group justify="space-between" gap="xs">
            {counted(added.length, "scene")} added, and {refused.length} refused. Correct what is listed below
            and try again.
            <Button {...IN_HEADING} onClick={() => remove(refused.flatMap(({ files }) => files))}>
              Leave the refused out
            </Button>
          </Group>
        </Alert>
      )}
      <Stack inert={start.isPending}>
        {plan.scenes.length > 0 && <PlannedScenes kind={project.kind} plan={plan} remove={remove} />}
        {plan.unpaired.length > 0 && !sending && <UnpairedFiles plan={plan} remove={remove} />}
      </Stack>
    </Columns>
  );
}
