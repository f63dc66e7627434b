import { Group, Progress, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { api, inProject } from "@/api/client";
import type { Job, Project } from "@/api/types";
import { Aside, Card } from "@/shell/Card";
import { FormDialog, MAIN } from "@/shell/FormDialog";
import { Options } from "@/shell/Options";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { day, moment, score } from "@/shell/wording";
import { JobSummary } from "../jobs/JobSummary";
import { useJobs } from "../jobs/useJobs";
import { useModels } from "../models/useModels";
import type { Standing } from "../pages";

/** As in a prediction's table.csv. A figure is null where nothing was observed. */
interface Line {
  area: string;
  date?: string | null;
  before?: string | null;
  after?: string | null;
  class?: string;
  count?: number | null;
  count_by_people?: number | null;
  changed_area?: number | null;
  changed_area_by_people?: number | null;
  observed_share: number;
  unit: string;
  scenes: string[];
}

export function PredictionsPage({ project, status }: Standing) {
  const pages = useJobs(project, { kind: "predict", limit: 3 });
  const made = pages.items?.find((job) => job.result);
  const empty = status.model
    ? "Run a model over every scene for polygons, probability maps, and a table by area and date."
    : "Predictions need a model. Complete a round, or import one on the Models page.";
  return (
    <>
      <Card
        title="Predictions"
        actions={status.model && <PredictDialog project={project} live={status.model.id} />}
      >
        <Paged pages={pages} empty={empty}>
          {(jobs) => jobs.map((job) => <JobSummary key={job.id} project={project} job={job} />)}
        </Paged>
      </Card>
      {made && <Findings project={project} job={made} />}
    </>
  );
}

function PredictDialog({ project, live }: { project: Project; live: number }) {
  const models = (useModels(project, 1000).items ?? [])
    .filter(({ pruned }) => !pruned)
    .map((model) => [model.id, `Model ${model.number}${model.live ? " (live)" : ""}, F1 ${score(model.f1)}`]);
  return (
    <FormDialog
      opener="Predict"
      look={MAIN}
      title="Run a model over every scene"
      confirm="Predict"
      request={(fields) =>
        api.POST("/api/v1/projects/{project_id}/predictions", {
          ...inProject(project.id),
          body: { model_id: fields.numberOrNull("model") },
        })
      }
    >
      <Options
        key={models.length}
        label="Model"
        name="model"
        of={Object.fromEntries(models)}
        defaultValue={live}
      />
      <Aside>
        It keeps to the project's areas, and analysts' answers stand where there are any. Training goes first,
        so nobody waits for it.
      </Aside>
    </FormDialog>
  );
}

function Findings({ project, job }: { project: Project; job: Job }) {
  const { table, table_rows } = job.result as { table: Line[]; table_rows: number };
  const figures: Record<string, (line: Line) => ReactNode> =
    project.kind === "objects"
      ? {
          date: (line) => dated(line, line.date),
          class: (line) => line.class,
          count: (line) => <b>{amount(line.count)}</b>,
          "by people": (line) => amount(line.count_by_people),
        }
      : {
          before: (line) => dated(line, line.before),
          after: (line) => dated(line, line.after),
          changed: (line) => <b>{amount(line.changed_area, line.unit)}</b>,
          "by people": (line) => amount(line.changed_area_by_people, line.unit),
        };
  return (
    <Card title="By area and date" actions={<Aside>{`${job.subject}, ${moment(job.created_at)}`}</Aside>}>
      <Rows
        items={table.map((line, id) => ({ ...line, id }))}
        columns={{ area: (line) => line.area, ...figures, observed: (line) => <Observed {...line} /> }}
      />
      {table_rows > table.length && <Aside>The download has all {table_rows.toLocaleString()} rows.</Aside>}
    </Card>
  );
}

function Observed({ observed_share }: Line) {
  // Rounded down, so that 100% means all of it.
  const share = `${Math.floor(1000 * observed_share) / 10}%`;
  return (
    <Group gap="xs" wrap="nowrap">
      <Progress value={100 * observed_share} size="sm" w={60} aria-label="Share observed" />
      <Text inherit>{share}</Text>
    </Group>
  );
}

function dated({ scenes }: Line, date?: string | null): string {
  return date ? day(date) : scenes.length ? "Unknown" : "No scene";
}

function amount(value?: number | null, unit = ""): string {
  return value == null ? "Not seen" : `${Math.round(value).toLocaleString()} ${unit}`.trim();
}
