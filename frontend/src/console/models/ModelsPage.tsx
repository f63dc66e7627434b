import { Badge, Button } from "@mantine/core";
import { useState } from "react";
import type { Model } from "@/api/types";
import { hasRole } from "@/projects/roles";
import { Aside, Card } from "@/shell/Card";
import { IN_ROW } from "@/shell/FormDialog";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { duration, moment, score } from "@/shell/wording";
import { JobSummary } from "../jobs/JobSummary";
import { useJobs } from "../jobs/useJobs";
import type { Standing } from "../pages";
import { ReleaseButton, RollbackDialog, TrainButton } from "./actions";
import { ImportDialog } from "./ImportDialog";
import { ModelReport } from "./ModelReport";
import { interval, NO_MODEL, useModels } from "./useModels";

export function ModelsPage({ project, status }: Standing) {
  const pages = useModels(project, 5);
  const [training] = useJobs(project, { kind: "train", limit: 1 }).items ?? [];
  const [chosen, setChosen] = useState<Model>();
  const shown = chosen ?? status.model;
  const admin = hasRole(project, "admin");
  const reviewer = hasRole(project, "reviewer");
  const actions = admin && (
    <>
      {status.model_held && <ReleaseButton project={project} />}
      <ImportDialog project={project} />
      <TrainButton project={project} />
    </>
  );
  function state({ live, pruned, promoted, number }: Model) {
    if (live) return <Badge miw="max-content">{status.model_held ? "Live, held" : "Live"}</Badge>;
    if (pruned) return "Pruned";
    if (!promoted) return "Clearly worse";
    return number < (status.model?.number ?? 0) ? "Replaced" : "Set aside";
  }
  return (
    <>
      <Card title="Models" actions={actions}>
        {training && training.state !== "succeeded" && <JobSummary project={project} job={training} />}
        <Paged pages={pages} empty={NO_MODEL}>
          {(models) => (
            <Rows
              items={models}
              columns={{
                model: ({ number }) => `Model ${number}`,
                state: state,
                "F1 (90% interval)": (model) => (
                  <>
                    <b>{score(model.f1)}</b> <Aside span>{interval(model)}</Aside>
                  </>
                ),
                precision: ({ precision }) => score(precision),
                recall: ({ recall }) => score(recall),
                labels: ({ labels, imported_from }) =>
                  imported_from ? <span title={imported_from}>Imported</span> : labels.toLocaleString(),
                "Analyst time": ({ analyst_minutes }) => duration(60 * analyst_minutes),
                network: ({ network }) => network,
                trained: ({ created_at }) => moment(created_at),
              }}
              actions={
                reviewer &&
                ((model) =>
                  !model.pruned && (
                    <>
                      {admin && !model.live && <RollbackDialog project={project} model={model} />}
                      <Button
                        {...IN_ROW}
                        component="a"
                        href={`/api/v1/projects/${project.id}/models/${model.id}/file`}
                        download
                      >
                        Export
                      </Button>
                      <Button
                        {...IN_ROW}
                        variant={model.id === shown?.id ? "light" : "subtle"}
                        aria-pressed={model.id === shown?.id}
                        onClick={() => setChosen(model)}
                      >
                        Show
                      </Button>
                    </>
                  ))
              }
            />
          )}
        </Paged>
      </Card>
      {reviewer && shown && <ModelReport key={shown.id} project={project} status={status} model={shown} />}
    </>
  );
}
