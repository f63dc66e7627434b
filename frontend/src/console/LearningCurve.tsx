import "@mantine/charts/styles.css";
import { LineChart } from "@mantine/charts";
import type { Model } from "@/api/types";
import { counted, score } from "@/shell/wording";
import { Aside } from "./Card";

export function LearningCurve({ models, target }: { models: Model[]; target: number | null }) {
  const scored = models.filter((model) => model.f1 !== null).map(({ labels, f1 }) => ({ labels, f1 }));
  if (scored.length === 0)
    return <Aside>F1 is unknown until an evaluation scene has a label with a positive.</Aside>;
  return (
    <LineChart
      h={230}
      pr="xs"
      data={scored}
      dataKey="labels"
      series={[{ name: "f1", label: "F1", color: "ocean.5" }]}
      curveType="linear"
      tickLine="none"
      xAxisLabel="Labels"
      xAxisProps={{ type: "number", domain: [0, "auto"], allowDecimals: false }}
      yAxisProps={{ domain: [0, 1], width: 40 }}
      valueFormatter={score}
      tooltipProps={{ labelFormatter: (labels) => counted(Number(labels), "label") }}
      referenceLines={
        target === null ? [] : [{ y: target, label: "Target", color: "orange.7", strokeDasharray: "4 4" }]
      }
    />
  );
}
