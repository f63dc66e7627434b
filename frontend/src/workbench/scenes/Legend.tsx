import { Box, Center, Group, Stack, Switch, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Project } from "@/api/types";
import type { Action } from "../keys/actions";
import { KeyCap } from "../keys/KeyCap";
import { classColour } from "../outlines/classColours";
import type { Predictions, SceneMap } from "../types";
import { AREAS, isUnscanned, MARKS, OUTSIDE, PREDICTED, UNCERTAIN, UNSCANNED } from "./tileMarks";

const ANSWERS = { objects: ["outlined", "skipped"], change: ["changed", "unchanged", "skipped"] } as const;

interface SwitchProps {
  action: Action;
  on: boolean;
  /** Shown if the action is disabled. */
  whyNot?: string;
  children: ReactNode;
}

export function LayerSwitch({ action, on, whyNot, children }: SwitchProps) {
  const shown = on && !action.disabled;
  return (
    <Stack gap={6}>
      <Group justify="space-between">
        <Switch
          label={action.label}
          fw={600}
          checked={shown}
          disabled={action.disabled}
          onChange={() => action.run()}
        />
        <KeyCap name={action.keys[0]} />
      </Group>
      {shown && children}
      {action.disabled && (
        <Text size="xs" c="dimmed">
          {whyNot}
        </Text>
      )}
    </Stack>
  );
}

export function LabelLegend({
  project: { kind, classes },
  map: { tiles, objects },
}: {
  project: Project;
  map: SceneMap;
}) {
  return (
    <>
      {ANSWERS[kind].map((answer) => (
        <Entry
          key={answer}
          label={MARKS[answer].label}
          count={tiles.answer.filter((given) => given === answer).length}
        >
          <Center w={16} h={16} bdrs={3} bg={MARKS[answer].colour} c="black" fz={11} fw={700} aria-hidden>
            {MARKS[answer].sign}
          </Center>
        </Entry>
      ))}
      {kind === "objects" &&
        classes.map((name) => (
          <Entry
            key={name}
            label={name}
            count={objects.filter((object) => object.class_name === name).length}
          >
            <Edge colour={classColour(classes, name)} line="solid" />
          </Entry>
        ))}
    </>
  );
}

export function AreaLegend({ map: { areas, tiles } }: { map: SceneMap }) {
  return (
    <Stack gap={6}>
      {areas.map(({ id, name, kind }) => (
        <Entry key={id} label={kind === "exclusion" ? `${name} (left out)` : name}>
          <Edge colour={AREAS[kind]} line={kind === "exclusion" ? "dashed" : "solid"} />
        </Entry>
      ))}
      <Entry label="Tiles outside" count={tiles.role.filter((role) => role === "outside").length}>
        <Box w={16} h={16} flex="none" bdrs={3} bg={OUTSIDE} />
      </Entry>
    </Stack>
  );
}

export function UncertaintyLegend({ map: { tiles } }: { map: SceneMap }) {
  const unscanned = tiles.id.filter((_, index) => isUnscanned(tiles, index)).length;
  return (
    <div>
      <Box h={10} bdrs={3} bg={`linear-gradient(to right, ${UNCERTAIN}10, ${UNCERTAIN})`} />
      <Group justify="space-between" fz="xs" c="dimmed" my={2}>
        <span>Sure</span>
        <span>This scene's least sure</span>
      </Group>
      {unscanned > 0 && (
        <Entry label="Not scanned yet" count={unscanned}>
          <Box w={16} h={16} flex="none" bdrs={3} bg={UNSCANNED} />
        </Entry>
      )}
    </div>
  );
}

export function PredictionLegend({
  project,
  predictions,
  status,
}: {
  project: Project;
  predictions: Predictions | undefined;
  status: string | undefined;
}) {
  if (!predictions) {
    return (
      <Text size="sm" c="dimmed" role="status">
        {status}
      </Text>
    );
  }
  const [label, found] =
    project.kind === "objects"
      ? ["Predicted objects", predictions.objects]
      : ["Predicted changed", predictions.changed_tiles];
  return (
    <Entry label={label} count={found.length}>
      <Edge colour={PREDICTED} line="dashed" />
    </Entry>
  );
}

function Entry({ label, count, children }: { label: string; count?: number; children: ReactNode }) {
  return (
    <Group gap="xs" wrap="nowrap" data-testid="legend">
      {children}
      <Text size="sm" flex={1}>
        {label}
      </Text>{" "}
      <Text size="sm" c="dimmed">
        {count?.toLocaleString()}
      </Text>
    </Group>
  );
}

function Edge({ colour, line }: { colour: string; line: "solid" | "dashed" }) {
  return <Box w={16} h={16} flex="none" bdrs={3} bg="dark.6" bd={`2px ${line} ${colour}`} />;
}
