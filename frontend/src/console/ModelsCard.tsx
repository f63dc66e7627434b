import { Badge, Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, inProject } from "@/api/client";
import type { Model, Project } from "@/api/types";
import { Failure } from "@/shell/Failure";
import { moment, score } from "@/shell/wording";
import { Aside, Card } from "./Card";
import { LearningCurve } from "./LearningCurve";
import { modelsQuery, useProjectChange } from "./queries";
import { ScrollingTable } from "./ScrollingTable";

export function ModelsCard({ project, target }: { project: Project; target: number | null }) {
  const models = useQuery(modelsQuery(project.id)).data?.toSorted((a, b) => a.number - b.number);
  const train = useProjectChange(project.id, () =>
    api.POST("/api/v1/projects/{project_id}/trainings", inProject(project.id)),
  );
  const trainNow = project.role === "admin" && (
    <Button variant="subtle" size="compact-sm" loading={train.isPending} onClick={() => train.mutate()}>
      Train now
    </Button>
  );
  return (
    <Card title="F1 against labels" action={trainNow}>
      <Failure error={train.error} />
      {models?.length === 0 && (
        <Aside>No model yet. The first is trained when the first round is complete.</Aside>
      )}
      {models && models.length > 0 && (
        <>
          <LearningCurve models={models} target={target} />
          <ScrollingTable
            label="Every model"
            head={["Model", "Labels", "Precision", "Recall", "F1", "Trained", "State"]}
            body={models.toReversed().map(describeModel)}
          />
        </>
      )}
    </Card>
  );
}

function describeModel({ number, labels, precision, recall, f1, created_at, live, promoted }: Model) {
  const state = live ? <Badge>Live</Badge> : promoted ? "Replaced" : "Not promoted";
  return [
    number,
    labels.toLocaleString(),
    score(precision),
    score(recall),
    score(f1),
    moment(created_at),
    state,
  ];
}
