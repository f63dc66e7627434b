import { Paper } from "@mantine/core";
import type { ReactNode } from "react";
import { CartesianGrid, ComposedChart, Tooltip, XAxis, type XAxisProps, YAxis } from "recharts";

const INK = "var(--mantine-color-dimmed)";
const AXIS = {
  type: "number",
  tickLine: false,
  stroke: "var(--hairline)",
  tick: { fill: INK, fontSize: 12 },
} as const;
const SHARES = { domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1] };

export const LINE = { stroke: "var(--chart-line)", strokeWidth: 2, isAnimationActive: false };

interface Props<Point> {
  title: string;
  points: Point[];
  height: number;
  /** The vertical axis is a share, and so is this one unless it is given a domain. */
  x: Pick<XAxisProps, "domain" | "allowDecimals"> & { key: keyof Point & string; name: string };
  y: string;
  describe(point: Point): ReactNode;
  children: ReactNode;
}

export function Chart<Point>({
  title,
  points,
  height,
  x: { key, name, ...x },
  y,
  describe,
  children,
}: Props<Point>) {
  const label = { fill: INK, fontSize: 12 };
  return (
    <ComposedChart
      responsive
      width="100%"
      height={height}
      data={points}
      aria-label={title}
      margin={{ top: 8, right: 12 }}
    >
      <CartesianGrid vertical={false} stroke="var(--hairline)" />
      <XAxis
        {...AXIS}
        {...(x.domain ? x : SHARES)}
        dataKey={key as string}
        height={42}
        label={{ ...label, value: name, position: "insideBottom" }}
      />
      <YAxis
        {...AXIS}
        {...SHARES}
        axisLine={false}
        width={54}
        label={{ ...label, value: y, angle: -90, position: "insideLeft", textAnchor: "middle" }}
      />
      <Tooltip
        isAnimationActive={false}
        cursor={{ stroke: "var(--hairline)" }}
        content={({ payload }) =>
          payload[0] && (
            <Paper withBorder shadow="sm" px="xs" py={6} fz="sm">
              {describe(payload[0].payload)}
            </Paper>
          )
        }
      />
      {children}
    </ComposedChart>
  );
}
