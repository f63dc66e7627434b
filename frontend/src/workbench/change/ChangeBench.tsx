import { Columns2, Layers2, LayoutGrid, SquareSplitHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { usePreference } from "@/state/usePreference";
import { ActionIconButton } from "../keys/ActionButtons";
import type { Action, ActionGroup } from "../keys/actions";
import { type BenchProps, useBench } from "../useBench";
import { GridBench, PAGE_SIZE } from "./GridBench";
import { type Comparison, PairBench } from "./PairBench";

const MODES = {
  beside: { label: "Side by side", key: "B", icon: Columns2 },
  swipe: { label: "Swipe", key: "W", icon: SquareSplitHorizontal },
  flicker: { label: "Flicker", key: "K", icon: Layers2 },
  grid: { label: "Grid", key: "G", icon: LayoutGrid },
};

type Mode = Comparison | "grid";

export interface ModeControls {
  group: ActionGroup;
  buttons: ReactNode;
}

export function ChangeBench(props: BenchProps) {
  const [chosen, choose] = usePreference<Mode>("comparison", "beside");
  // A single tile that was opened deserves the whole screen.
  const alone = props.visit?.tileIds.length === 1;
  const mode = chosen === "grid" && alone ? "beside" : chosen;
  const bench = useBench(props, mode === "grid" ? PAGE_SIZE : 1);

  const names = Object.keys(MODES) as Mode[];
  const action = (name: Mode): Action => ({
    label: MODES[name].label,
    keys: [MODES[name].key],
    disabled: name === "grid" && alone,
    run: () => choose(name),
  });
  const modes: ModeControls = {
    group: { title: "Compare", actions: names.map(action) },
    buttons: names.map((name) => (
      <ActionIconButton key={name} action={action(name)} icon={MODES[name].icon} pressed={name === mode} />
    )),
  };
  return mode === "grid" ? (
    <GridBench bench={bench} modes={modes} />
  ) : (
    <PairBench bench={bench} modes={modes} comparison={mode} />
  );
}
