import { Group, NumberInput } from "@mantine/core";
import { api, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { hasRole } from "@/projects/roles";
import { Aside, Card, Figures } from "@/shell/Card";
import { WHOLE_NUMBER } from "@/shell/Form";
import { FormDialog } from "@/shell/FormDialog";
import { counted } from "@/shell/wording";
import type { Standing } from "../pages";

export const USUAL_PERCENT = 20;
export const USUAL_SAMPLE: Record<Project["kind"], number> = { objects: 60, change: 300 };

export function holdOut(project: Project, percent: number, seed = 0) {
  const body = { share: percent / 100, seed };
  return api.POST("/api/v1/projects/{project_id}/evaluation/holdouts", { ...inProject(project.id), body });
}

export function queueSample(project: Project, tiles: number | null, seed = 0) {
  return api.PUT("/api/v1/projects/{project_id}/evaluation/sample", {
    ...inProject(project.id),
    body: { tiles, seed },
  });
}

export function EvaluationCard({ project, status }: Standing) {
  const { scenes, tiles, budget } = status;
  const actions = hasRole(project, "admin") && (
    <>
      {tiles.pool > 0 && <HoldOutDialog project={project} />}
      {tiles.evaluation > 0 && <SampleDialog project={project} status={status} />}
    </>
  );
  return (
    <Card title="Pool and evaluation" actions={actions}>
      <Figures
        of={{
          "Pool scenes": scenes.pool,
          "Pool tiles": tiles.pool,
          "Evaluation scenes": scenes.evaluation,
          "Evaluation tiles": tiles.evaluation,
          "Of those, labelled": budget.evaluation,
          "Queued for analysts": tiles.sampled,
        }}
      />
    </Card>
  );
}

export function HoldOutDialog({ project }: { project: Project }) {
  return (
    <FormDialog
      opener="Hold out ground"
      title="Hold out ground for evaluation"
      confirm="Hold out"
      request={(fields) => holdOut(project, fields.number("percent"), fields.number("seed"))}
    >
      <Aside>
        Whole sites are chosen, or buffered blocks where there are few. The model never trains on that ground,
        on any date. It adds to what is held out already.
      </Aside>
      <Group grow>
        <NumberInput
          {...WHOLE_NUMBER}
          name="percent"
          label="Percent of the pool"
          min={1}
          max={50}
          defaultValue={USUAL_PERCENT}
          data-autofocus
        />
        <NumberInput {...WHOLE_NUMBER} name="seed" label="Seed" defaultValue={0} />
      </Group>
    </FormDialog>
  );
}

export function SampleDialog({ project, status: { tiles } }: Standing) {
  return (
    <FormDialog
      opener="Queue a sample"
      title="Ask analysts for evaluation labels"
      confirm="Queue"
      request={(fields) => queueSample(project, fields.numberOrNull("tiles"), fields.number("seed"))}
    >
      <Aside>
        Of the {counted(tiles.evaluation, "held-out tile")}, this many come before the round's. They spend no
        budget. Leave it empty for all of them, or give 0 to empty the queue.
      </Aside>
      <Group grow>
        <NumberInput
          {...WHOLE_NUMBER}
          required={false}
          name="tiles"
          label="Tiles"
          placeholder="All"
          defaultValue={Math.min(USUAL_SAMPLE[project.kind], tiles.evaluation)}
          data-autofocus
        />
        <NumberInput {...WHOLE_NUMBER} name="seed" label="Seed" defaultValue={0} />
      </Group>
    </FormDialog>
  );
}
