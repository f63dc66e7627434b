import { Badge, Group, Text, Tooltip } from "@mantine/core";
import type { Scene } from "@/api/types";

type Measured = NonNullable<Scene["registration"]>;

const FILLS: Record<string, string> = { "=": "#2f9e44", "+": "#4dabf7", "!": "#f59f00", "?": "#adb5bd" };

/** How a pair's dates line up, and on hover, where. */
export function Registration({ registration }: { registration: Measured }) {
  const { flagged, corrected, median, summary, cells } = registration;
  const label = (
    <Group gap="sm" wrap="nowrap">
      <Cells cells={cells} />
      <Text size="sm">
        {summary} Green stayed in place, blue was moved, orange is still apart, and grey was not measurable.
      </Text>
    </Group>
  );
  return (
    <Tooltip label={label} multiline maw={420} events={{ hover: true, focus: true, touch: true }}>
      <Badge
        color={flagged ? "orange" : "gray"}
        miw="max-content"
        tabIndex={0}
        role="img"
        aria-label={summary}
      >
        {flagged ? "Check" : corrected ? `Moved ${median.toFixed(1)} px` : "Aligned"}
      </Badge>
    </Tooltip>
  );
}

function Cells({ cells }: Pick<Measured, "cells">) {
  const squares = (mark: string) =>
    cells
      .flatMap((row, y) => [...row].flatMap((cell, x) => (cell === mark ? `M${x} ${y}h1v1h-1z` : [])))
      .join("");
  return (
    <svg
      viewBox={`0 0 ${cells[0]?.length} ${cells.length}`}
      width={96}
      height={96}
      style={{ flex: "none" }}
      aria-hidden="true"
    >
      {Object.entries(FILLS).map(([mark, fill]) => (
        <path key={mark} d={squares(mark)} fill={fill} />
      ))}
    </svg>
  );
}
