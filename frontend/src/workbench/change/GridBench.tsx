import { Text } from "@mantine/core";
import { useDebouncedValue, useForceUpdate } from "@mantine/hooks";
import { type CSSProperties, useEffect, useState } from "react";
import { counted } from "@/shell/wording";
import { BenchFrame } from "../frame/BenchFrame";
import { PanelSection } from "../frame/Frame";
import { spellVerdict } from "../frame/TileNotes";
import { ActionButton } from "../keys/ActionButtons";
import { type Action, arrowAction } from "../keys/actions";
import { StretchSwitch } from "../map/DisplayControls";
import { cropUrls, IMAGE_RETRY_MS, loadImage } from "../map/imagery";
import { spellDate } from "../map/ScenePanes";
import { TilePictures, windowOf } from "../map/TilePictures";
import { caseOf, isLease, type TileView, type Verdict } from "../types";
import { type Bench, idsOf } from "../useBench";
import classes from "./Change.module.css";
import type { ModeControls } from "./ChangeBench";

export const PAGE_SIZE = 12;

/** A pair that was chosen for less than this was only on the pointer's way. */
const PASSING_MS = 250;

const UNCHANGED: Verdict = { answer: "unchanged" };

/** A page of pairs that count as unchanged until they are flipped. */
export function GridBench({ bench, modes }: { bench: Bench; modes: ModeControls }) {
  const { shown, desk, display } = bench;
  const imagery = usePictures(bench);
  const [cursor, setCursor] = useState({ page: "", index: 0 });
  const index = cursor.page === idsOf(shown) ? cursor.index : 0;
  const focused = shown[index];
  const focus = (wanted: number) => shown[wanted] && setCursor({ page: idsOf(shown), index: wanted });
  const [lastRestedOn] = useDebouncedValue(cursor, PASSING_MS);
  const [enlargedPage, setEnlargedPage] = useState("");
  const enlarged = focused !== undefined && enlargedPage === idsOf(shown);

  const redraw = useForceUpdate();
  const verdictOf = (view: TileView) => desk.draftOf(view)?.verdict ?? firstVerdict(view);
  function mark(view: TileView | undefined, verdict: Verdict) {
    if (view) bench.keep(view, isSame(verdict, firstVerdict(view)) ? undefined : { verdict });
    redraw();
  }
  function markAndMove(verdict: Verdict) {
    mark(focused, verdict);
    focus(index + 1);
  }
  function flip(view: TileView | undefined) {
    if (view) mark(view, verdictOf(view).answer === "changed" ? UNCHANGED : { answer: "changed" });
  }
  function submit() {
    if (enlarged) return setEnlargedPage(""); // what is sent must have been seen
    const stands = (view: TileView) =>
      !isLease(view) && view.label && view.label.source !== "machine" && isSame(view.label, verdictOf(view));
    bench.submit(shown.map((view) => (stands(view) ? undefined : verdictOf(view))));
  }

  const changed = shown.filter((view) => verdictOf(view).answer === "changed").length;
  const enlarge: Action = {
    label: "Enlarge the chosen pair",
    keys: ["Z"],
    disabled: !focused,
    run: () => setEnlargedPage(enlarged ? "" : idsOf(shown)),
  };
  const marking: Action[] = [
    enlarge,
    arrowAction("Choose a pair", "", (right, down) => focus(index + right + down * columnsFor(shown.length))),
    { label: "Flip it", keys: ["Space"], run: () => flip(focused) },
    { label: "Changed, and on", keys: ["C"], run: () => markAndMove({ answer: "changed" }) },
    { label: "Unchanged, and on", keys: ["U"], run: () => markAndMove(UNCHANGED) },
  ];
  return (
    <BenchFrame
      bench={bench}
      {...imagery}
      focused={focused}
      answers={[
        {
          label: enlarged ? "Back to the page" : "Submit the page",
          keys: ["Enter"],
          usual: true,
          run: submit,
        },
      ]}
      onSkip={markAndMove}
      skipWarning={`This skips pair ${index + 1} alone.`}
      groups={[
        modes.group,
        {
          title: "Grid",
          actions: marking,
          gestures: [
            ["Point", "Choose a pair"],
            ["Click", "Flip a pair"],
          ],
        },
      ]}
      rail={modes.buttons}
      stage={
        <div className={classes.page}>
          <div
            className={classes.grid}
            style={layoutFor(enlarged ? 1 : shown.length)}
            onPointerLeave={() => enlarged || setCursor(lastRestedOn)}
          >
            {shown.map((view, place) => {
              const verdict = verdictOf(view);
              return (
                <button
                  key={view.tile.id}
                  type="button"
                  className={classes.cell}
                  tabIndex={-1}
                  hidden={enlarged && place !== index}
                  aria-label={`Pair ${place + 1}: ${spellVerdict(verdict)}`}
                  aria-current={place === index}
                  data-answer={verdict.comment ? "skipped" : verdict.answer}
                  onPointerMove={() => place !== index && focus(place)}
                  onClick={() => {
                    focus(place);
                    flip(view);
                  }}
                >
                  {/* Remade when the pictures have arrived, since one that failed does not try again. */}
                  <TilePictures
                    key={`${imagery.failing}`}
                    scene={display.asChosen(view.scene)}
                    tile={view.tile}
                  />
                  {(verdict.answer !== "unchanged" || verdict.comment || flagOf(view)) && (
                    <span className={classes.verdict}>
                      {spellVerdict(verdict)}
                      {flagOf(view)}
                    </span>
                  )}
                </button>
              );
            })}
          </div>
        </div>
      }
    >
      <PanelSection title="Grid">
        <Text size="sm">
          {bench.reviewing
            ? "Click each pair that is marked wrongly, then submit the page. The rest are accepted."
            : "Click each pair that has changed, then submit the page. The rest count as unchanged."}
        </Text>
        {focused && (
          <>
            <Text size="sm" fw={600} mt={6} role="status">
              {changed} of {counted(shown.length, "pair")} changed
            </Text>
            <Text size="xs" c="dimmed" mt={6}>
              Left: {spellDate(focused.scene, 0)}
              <br />
              Right: {spellDate(focused.scene, 1)}
            </Text>
          </>
        )}
      </PanelSection>
      <ActionButton action={enlarge} size="xs" variant={enlarged ? "light" : "default"} flex="none" />
      <StretchSwitch display={display} />
    </BenchFrame>
  );
}

/** The end of a round leaves a short page, whose pairs are shown larger. */
function columnsFor(pairs: number): number {
  return pairs <= 2 ? 1 : pairs <= 6 ? 2 : 3;
}

function layoutFor(pairs: number): CSSProperties {
  const columns = columnsFor(pairs);
  return { "--columns": columns, "--rows": Math.ceil(pairs / columns) } as CSSProperties;
}

/** For a pair whose notes should be read. */
function flagOf(view: TileView): string {
  return caseOf(view)?.rival ? " · disputed" : isLease(view) && view.sent_back ? " · see the comment" : "";
}

function firstVerdict({ label }: TileView): Verdict {
  return label ? { answer: label.answer, skip_reason: label.skip_reason } : UNCHANGED;
}

function isSame(first: Verdict, second: Verdict): boolean {
  return spellVerdict(first) === spellVerdict(second);
}

/** Says when every picture of the page has arrived, and then prefetches the next page's. */
function usePictures({ shown, upcoming, display }: Bench) {
  const urlsOf = (views: TileView[]) =>
    views.flatMap(({ scene, tile }) => cropUrls(display.asChosen(scene), windowOf(tile)));
  const wanted = urlsOf(shown).join(" ");
  const [outcome, setOutcome] = useState({ urls: "", loaded: false });
  useEffect(() => {
    if (!wanted) return;
    let current = true;
    async function load() {
      const results = await Promise.allSettled(wanted.split(" ").map((url) => loadImage(url)));
      const loaded = results.every(({ status }) => status === "fulfilled");
      if (current) setOutcome({ urls: wanted, loaded });
      if (current && !loaded) setTimeout(load, IMAGE_RETRY_MS);
    }
    void load();
    return () => {
      current = false;
    };
  }, [wanted]);

  const settled = wanted !== "" && outcome.urls === wanted;
  const ready = settled && outcome.loaded;
  useEffect(() => {
    if (ready) for (const url of urlsOf(upcoming)) loadImage(url, "low").catch(() => {}); // tried again when shown
  });
  return { ready, failing: settled && !outcome.loaded };
}
