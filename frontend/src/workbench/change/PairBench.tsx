import { Text } from "@mantine/core";
import { useMove, useReducedMotion } from "@mantine/hooks";
import { ChevronsLeftRight } from "lucide-react";
import { useEffect, useState } from "react";
import { BenchFrame } from "../frame/BenchFrame";
import { PanelSection } from "../frame/Frame";
import type { Action } from "../keys/actions";
import { StretchSwitch } from "../map/DisplayControls";
import { ScenePanes } from "../map/ScenePanes";
import { useViewer } from "../map/useViewer";
import { viewControls } from "../map/ViewControls";
import { acceptAction } from "../review/verdicts";
import type { Bench } from "../useBench";
import classes from "./Change.module.css";
import type { ModeControls } from "./ChangeBench";

export type Comparison = "beside" | "swipe" | "flicker";

const MARGIN = 0.3;
const FLICKER_MS = 500;
const SWIPE_STEP = 0.05;

const HINTS: Record<Comparison, [string, string]> = {
  beside: ["Side by side", "Judge what is inside the boundary. The two dates pan and zoom together."],
  swipe: ["Swipe", "Drag the divider across the tile, or move it with [ and ]."],
  flicker: ["Flicker", "The dates take turns. Space stops that and shows the other; P starts it again."],
};

/** One pair at a time, with one key for each answer. */
export function PairBench({
  bench,
  modes,
  comparison,
}: {
  bench: Bench;
  modes: ModeControls;
  comparison: Comparison;
}) {
  const {
    shown: [view],
    upcoming,
    display,
  } = bench;
  const { viewer, ...imagery } = useViewer({
    dates: 2,
    margin: MARGIN,
    tileSize: bench.project.tile_size,
    display,
    shown: view,
    upcoming,
  });
  const [divider, setDivider] = useState(0.5);
  const flicker = useFlicker(comparison === "flicker" && view !== undefined);
  const before = { beside: undefined, swipe: divider, flicker: flicker.showsBefore ? 1 : 0 }[comparison];

  const slide = (label: string, key: string, step: number): Action => ({
    label,
    keys: [key],
    repeats: true,
    disabled: comparison !== "swipe",
    run: () => setDivider(Math.min(Math.max(divider + step, 0), 1)),
  });
  const comparing = [
    slide("Swipe left", "[", -SWIPE_STEP),
    slide("Swipe right", "]", SWIPE_STEP),
    ...flicker.actions,
  ];
  const [title, hint] = HINTS[comparison];
  return (
    <BenchFrame
      bench={bench}
      {...imagery}
      answers={[
        ...(bench.reviewing ? [acceptAction(bench)] : []),
        { label: "Changed", keys: ["C"], run: () => bench.submit([{ answer: "changed" }]) },
        { label: "Unchanged", keys: ["U"], run: () => bench.submit([{ answer: "unchanged" }]) },
      ]}
      groups={[{ ...modes.group, actions: [...modes.group.actions, ...comparing] }]}
      viewing={viewControls(viewer)}
      rail={modes.buttons}
      stage={
        <ScenePanes viewer={viewer} scene={view?.scene} before={before}>
          {comparison === "swipe" && <Divider share={divider} onMove={setDivider} />}
        </ScenePanes>
      }
    >
      <PanelSection title={title}>
        <Text size="sm">{hint}</Text>
      </PanelSection>
      <StretchSwitch display={display} />
    </BenchFrame>
  );
}

function useFlicker(inUse: boolean) {
  const [showsBefore, setShowsBefore] = useState(true);
  const [playing, setPlaying] = useState(!useReducedMotion(false, { getInitialValueInEffect: false }));
  useEffect(() => {
    if (!inUse || !playing) return;
    const timer = setInterval(() => setShowsBefore((earlier) => !earlier), FLICKER_MS);
    return () => clearInterval(timer);
  }, [inUse, playing]);

  function step() {
    setPlaying(false);
    setShowsBefore(!showsBefore);
  }
  const actions: Action[] = [
    { label: "Flicker by hand", keys: ["Space"], disabled: !inUse, run: step },
    { label: "Play or pause the flicker", keys: ["P"], disabled: !inUse, run: () => setPlaying(!playing) },
  ];
  return { showsBefore, actions };
}

function Divider({ share, onMove }: { share: number; onMove(share: number): void }) {
  const { ref } = useMove(({ x }) => onMove(x));
  return (
    <div ref={ref} className={classes.track}>
      <div className={classes.divider} style={{ left: `${100 * share}%` }} data-testid="divider">
        <ChevronsLeftRight aria-hidden />
      </div>
    </div>
  );
}
