import { Group, Text } from "@mantine/core";
import { ChevronLeft, ChevronRight, Images, Map as MapIcon } from "lucide-react";
import { useLocation } from "wouter";
import { sceneAddress, scenesAddress } from "../addresses";
import { ActionIconButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import type { Answer } from "../queue/Desk";
import { isBlind, type TileView } from "../types";
import type { Bench } from "../useBench";

/** The ways to other tiles: along those already answered, to similar ones, and to the scene's map. */
export function useNavigation(bench: Bench, focused: TileView | undefined, findSimilar: () => void) {
  const [, navigate] = useLocation();
  const { project, visit, desk, shown, open } = bench;
  const { trail } = desk;
  const found = trail.findIndex((page) => page.includes(visit?.tileIds[0] ?? -1));
  const position = found < 0 ? trail.length : found;
  const rest = visit?.tileIds.slice(Math.max(shown.length, 1)) ?? [];
  return {
    back: {
      label: "Back to an earlier tile",
      keys: [",", "PageUp"],
      disabled: position === 0 || bench.reviewing,
      run: () => open(trail[position - 1] ?? []),
    },
    forward: {
      label: "Forward",
      keys: [".", "PageDown"],
      disabled: !visit,
      run: () => open(rest.length > 0 ? rest : (trail[position + 1] ?? [])),
    },
    leave: {
      label: visit?.fromQueue === false ? "Return to the map" : "Return to the queue",
      keys: ["Q"],
      disabled: !visit,
      run: () => open([]),
    },
    similar: { label: "More like this", keys: ["L"], disabled: !focused, run: findSimilar },
    map: {
      label: "The scene's map",
      keys: ["M"],
      disabled: shown.some(isBlind), // it would show the first answer
      run: () => navigate(focused ? sceneAddress(project.id, focused.scene.id) : scenesAddress(project.id)),
    },
  } satisfies Record<string, Action>;
}

interface Props {
  actions: ReturnType<typeof useNavigation>;
  lastAnswer: Answer | undefined;
}

function spellAnswer({ answer, edits = [] }: Answer): string {
  return answer === "outlined" ? `${edits.filter((edit) => edit.outline).length} outlined` : answer;
}

export function NavigationButtons({ actions, lastAnswer }: Props) {
  return (
    <Group gap={2} wrap="nowrap">
      <ActionIconButton action={actions.back} icon={ChevronLeft} tip="top" />
      <ActionIconButton action={actions.forward} icon={ChevronRight} tip="top" />
      {lastAnswer && (
        <Text size="xs" c="dimmed" truncate>
          Last: {spellAnswer(lastAnswer)}
        </Text>
      )}
      <Group gap={2} ml="auto" wrap="nowrap">
        <ActionIconButton action={actions.similar} icon={Images} tip="top" />
        <ActionIconButton action={actions.map} icon={MapIcon} tip="top" />
      </Group>
    </Group>
  );
}
