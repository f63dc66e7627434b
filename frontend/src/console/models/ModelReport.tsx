import { Box, SegmentedControl, Stack, UnstyledButton } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Line, ReferenceDot } from "recharts";
import { Link } from "wouter";
import { api, bodyOf } from "@/api/client";
import type { Model, Project, Report } from "@/api/types";
import { useSlices } from "@/api/usePages";
import { projectKey } from "@/projects/queries";
import { Aside, Card, Empty } from "@/shell/Card";
import { ChangeButton } from "@/shell/ChangeButton";
import { Failure } from "@/shell/Failure";
import { MAIN } from "@/shell/FormDialog";
import { Paged } from "@/shell/Paged";
import { counted, score } from "@/shell/wording";
import { JobSummary } from "../jobs/JobSummary";
import { isActive, JOB_POLL_MS } from "../jobs/useJobs";
import { Gallery, Picture } from "../Picture";
import { Columns, pathIn, type Standing } from "../pages";
import { Chart, LINE } from "./Chart";

const PATH = "/api/v1/projects/{project_id}/models/{model_id}/report";

/** The two differ in dash as well as in colour. */
const KINDS = {
  miss: {
    name: "Misses",
    meaning: "Labelled, but the model did not find them.",
    colour: "#f0e442",
    dashed: false,
  },
  false_alarm: {
    name: "False alarms",
    meaning: "Found by the model, but not labelled.",
    colour: "#56b4e9",
    dashed: true,
  },
};

type Kind = keyof typeof KINDS;

export function ModelReport({ project, status, model }: Standing & { model: Model }) {
  const params = { path: { project_id: project.id, model_id: model.id } };
  const { data: report, error } = useQuery({
    queryKey: [...projectKey(project.id), "report", model.id],
    queryFn: () => bodyOf(api.GET(PATH, { params })),
    refetchInterval: ({ state }) => isActive(state.data?.job) && JOB_POLL_MS,
  });
  if (!report) return <Failure error={error} />;
  if (report.ready) {
    return (
      <Columns side={<PrecisionRecall model={model} curve={report.curve} />}>
        <Mistakes project={project} model={model} mistakes={report.mistakes} />
      </Columns>
    );
  }
  const { evaluation } = status.budget;
  return (
    <Card title={`Where model ${model.number} goes wrong`}>
      {evaluation === 0 ? (
        <Empty>
          Precision against recall, misses and false alarms need evaluation labels, and there are none yet.
        </Empty>
      ) : (
        <Stack align="center" gap="sm" py="lg" w="100%" maw={420} mx="auto">
          <Aside ta="center">
            A worker runs the model over the {counted(evaluation, "evaluation label")}, for its precision
            against recall, its misses and its false alarms.
          </Aside>
          {report.job && report.job.state !== "succeeded" && (
            <Box w="100%">
              <JobSummary project={project} job={report.job} />
            </Box>
          )}
          {!isActive(report.job) && (
            <ChangeButton look={MAIN} request={() => api.POST(PATH, { params })}>
              {`Examine model ${model.number}`}
            </ChangeButton>
          )}
        </Stack>
      )}
    </Card>
  );
}

function PrecisionRecall({ model, curve }: { model: Model; curve: Report["curve"] }) {
  const { precision, recall } = model;
  return (
    <Card title="Precision against recall">
      {curve.length === 0 ? (
        <Empty>
          There is no curve until an evaluation label holds a positive and the model finds something.
        </Empty>
      ) : (
        <>
          <Chart
            title={`Precision against recall of model ${model.number}`}
            points={curve}
            height={250}
            x={{ key: "recall", name: "Recall" }}
            y="Precision"
            describe={(point) => `Precision ${score(point.precision)} at recall ${score(point.recall)}`}
          >
            <Line {...LINE} dataKey="precision" dot={curve.length === 1} />
            {precision !== null && recall !== null && (
              <ReferenceDot
                x={recall}
                y={precision}
                r={5}
                fill="#e69f00"
                stroke="var(--mantine-color-body)"
              />
            )}
          </Chart>
          {model.f1 !== null && (
            <Aside size="xs">
              The dot is its score when it was trained, at the threshold that predictions use.
            </Aside>
          )}
        </>
      )}
    </Card>
  );
}

function Mistakes({
  project,
  model,
  mistakes,
}: {
  project: Project;
  model: Model;
  mistakes: Report["mistakes"];
}) {
  const ofKind = (kind: string) => mistakes.filter((mistake) => mistake.kind === kind);
  const [kind, setKind] = useState<Kind>(mistakes[0]?.kind ?? "miss");
  const choice = (
    <SegmentedControl
      aria-label="Kind of mistake"
      size="xs"
      data={Object.entries(KINDS).map(([value, { name }]) => ({
        value,
        label: `${name} (${ofKind(value).length})`,
      }))}
      value={kind}
      onChange={(chosen) => setKind(chosen as Kind)}
    />
  );
  return (
    <Card title={`Worst mistakes of model ${model.number}`} actions={choice}>
      <MistakePictures key={kind} project={project} kind={kind} mistakes={ofKind(kind)} />
    </Card>
  );
}

function MistakePictures({
  project,
  kind,
  mistakes,
}: {
  project: Project;
  kind: Kind;
  mistakes: Report["mistakes"];
}) {
  const { name, meaning, ...look } = KINDS[kind];
  const pages = useSlices(
    mistakes.map((mistake, index) => ({ ...mistake, rank: index + 1 })),
    12,
  );
  return (
    <Paged pages={pages} empty={`It has no ${name.toLowerCase()} on the evaluation labels.`}>
      {(shown) => (
        <>
          <Aside>{meaning} Open one to check its label.</Aside>
          <Gallery least={project.kind === "objects" ? 110 : 170}>
            {shown.map(({ rank, tile_id, images, window, outline }) => (
              <UnstyledButton
                key={rank}
                component={Link}
                href={pathIn(project, `/label/tiles/${tile_id}`)}
                aria-label={`${name}: number ${rank}`}
              >
                <Picture images={images} window={window} marks={outline ? [{ outline, ...look }] : []} />
              </UnstyledButton>
            ))}
          </Gallery>
        </>
      )}
    </Paged>
  );
}
