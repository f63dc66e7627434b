import { Group, SegmentedControl, Text } from "@mantine/core";
import { useState } from "react";
import { Area, Line, ReferenceLine } from "recharts";
import type { Model } from "@/api/types";
import { hasRole } from "@/projects/roles";
import { Aside, Card, Empty } from "@/shell/Card";
import { counted, duration, score } from "@/shell/wording";
import type { Standing } from "../pages";
import { TrainButton } from "./actions";
import { Chart, LINE } from "./Chart";
import { interval, NO_MODEL, useModels } from "./useModels";

const MOST_MODELS = 200;
const COSTS = { labels: "Labels", analyst_minutes: "Analyst minutes" };

type Cost = keyof typeof COSTS;

export function LearningCurveCard({ project, status: { model, budget } }: Standing) {
  const [cost, setCost] = useState<Cost>("labels");
  const { items, next } = useModels(project, MOST_MODELS);
  const scored = items?.filter(({ f1 }) => f1 !== null).toReversed() ?? [];
  const actions = (
    <>
      {scored.length > 0 && (
        <SegmentedControl
          aria-label="Plot against"
          size="xs"
          data={Object.entries(COSTS).map(([value, label]) => ({ value, label }))}
          value={cost}
          onChange={(chosen) => setCost(chosen as Cost)}
        />
      )}
      {hasRole(project, "admin") && <TrainButton project={project} />}
    </>
  );
  return (
    <Card title="Learning curve" actions={actions} mih={240}>
      {model && model.f1 !== null && <LiveScore model={model} />}
      {scored.length > 0 && <Curve models={scored} cost={cost} target={budget.target_f1} />}
      {next && <Aside size="xs">The latest {MOST_MODELS} models.</Aside>}
      {items && scored.length === 0 && (
        <Empty>
          {items.length === 0
            ? NO_MODEL
            : "F1 is unknown: a model is scored when it is trained, and no evaluation label held a positive then. On the Scenes page, queue a sample, or first hold out a scene that has positives."}
        </Empty>
      )}
    </Card>
  );
}

function LiveScore({ model }: { model: Model }) {
  return (
    <Group gap="xs" align="baseline">
      <Text fz={26} fw={600} lh={1}>
        F1 {score(model.f1)}
      </Text>
      <Aside>
        Live model, from {counted(model.labels, "label")}. Its 90% interval is {interval(model)}, on{" "}
        {counted(model.evaluation_labels, "evaluation tile")}.
      </Aside>
    </Group>
  );
}

function Curve({ models, cost, target }: { models: Model[]; cost: Cost; target: number | null }) {
  return (
    <Chart
      title={`F1 against ${COSTS[cost].toLowerCase()}, with its 90% interval. The Models page has the same figures.`}
      points={models.toSorted((one, other) => one[cost] - other[cost])}
      height={236}
      x={{ key: cost, name: COSTS[cost], domain: [0, "auto"], allowDecimals: cost !== "labels" }}
      y="F1"
      describe={(model) => (
        <>
          <b>
            Model {model.number}: F1 {score(model.f1)}
          </b>{" "}
          ({interval(model)})
          <Aside size="xs">
            {counted(model.labels, "label")} in {duration(60 * model.analyst_minutes)}
            {!model.promoted && " · not promoted"}
          </Aside>
        </>
      )}
    >
      {models.length > 1 && (
        <Area
          dataKey={({ f1_low, f1_high }: Model) => [f1_low, f1_high]}
          fill={LINE.stroke}
          fillOpacity={0.14}
          stroke="none"
          activeDot={false}
          isAnimationActive={false}
        />
      )}
      {models.length === 1 &&
        models.map(({ id, f1_low, f1_high, [cost]: x }) => (
          // One point makes no band.
          <ReferenceLine
            key={id}
            segment={[
              { x, y: f1_low ?? 0 },
              { x, y: f1_high ?? 0 },
            ]}
            stroke={LINE.stroke}
            strokeOpacity={0.2}
            strokeWidth={12}
          />
        ))}
      <Line {...LINE} dataKey="f1" dot={{ r: 3, fill: LINE.stroke }} />
      {target !== null && (
        <ReferenceLine
          y={target}
          stroke="var(--warning-text)"
          strokeDasharray="4 4"
          label={{ value: "Target", position: "insideTopLeft", fill: "var(--warning-text)", fontSize: 12 }}
        />
      )}
    </Chart>
  );
}
