import { useWindowEvent } from "@mantine/hooks";
import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useLocation } from "wouter";
import type { Project } from "@/api/types";
import { useOutbox } from "@/outbox/OutboxProvider";
import { useUser } from "@/session/session";
import { useStore } from "@/state/Store";
import { queueAddress, sceneAddress, type Visit, visitAddress } from "./addresses";
import { type Display, useDisplay } from "./map/display";
import { type Answer, Desk, type Work } from "./queue/Desk";
import { Stopwatch } from "./queue/Stopwatch";
import type { TileQueue } from "./queue/TileQueue";
import { useTileQueue } from "./queue/useTileQueue";
import { useVisitedTiles } from "./queue/visits";
import { isBlind, type TileView } from "./types";

export interface BenchProps {
  project: Project;
  visit: Visit | undefined;
  reviewing?: boolean;
}

/** What the workbench is made of, whichever the kind of project and wherever its tiles come from. */
export interface Bench extends BenchProps {
  desk: Desk;
  queue: TileQueue;
  display: Display;
  /** One tile, a page of the grid, or none. */
  shown: TileView[];
  upcoming: TileView[];
  /** Why none is shown, if the fault is in reaching the server. */
  trouble: string | null;
  /** Keeps unsubmitted work in the browser; with none, forgets what was kept. */
  keep(view: TileView, work: Work | undefined): void;
  /** Takes the answers for the tiles shown, in their order; none for a tile that keeps its label. */
  submit(answers: (Answer | undefined)[]): void;
  /** Opens some tiles; with none, ends the visit. */
  open(tileIds: number[]): void;
  /** The answer just given, if it was to a single tile, so that a slip of the finger shows. */
  lastAnswer: Answer | undefined;
  notice: string | undefined;
  notify(text: string): void;
}

const STORAGE_FAILURE = "This browser's storage is full or switched off, so your work cannot be kept.";
const CONFLICT =
  "Someone else changed that tile first. Your label is kept as a conflict and overwrote nothing.";
const EDIT_CONFLICT = "Your label is saved, but an object you edited keeps someone else's outline.";
const TOO_LATE = "That label was changed while you reviewed it, so your verdict changed nothing.";
const REPLACED = "That tile left your queue before you began it. Here is the next.";
const NOTICE_MS = 6000;
/** An answer that follows the last one sooner than this is a double tap: nobody has seen its tiles. */
const DOUBLE_TAP_MS = { tile: 200, page: 600 };

export function useBench({ project, visit, reviewing = false }: BenchProps, pageSize = 1): Bench {
  const [, navigate] = useLocation();
  const desk = useDesk(project, reviewing);
  const queue = useTileQueue(desk, visit ? undefined : pageSize);
  const { lastDelivery, justReplaced } = queue.state;
  const visited = useVisitedTiles(desk, visit?.tileIds ?? [], pageSize, lastDelivery?.submission);
  const { shown, upcoming, trouble } = visit ? visited : { ...queue.state, upcoming: queue.upcoming };
  const stopwatch = useStopwatch(desk, shown, () => queue.noteInput());
  const { notice, notify } = useNotice();
  const [lastAnswer, setLastAnswer] = useState<Answer>();
  const answeredAt = useRef(0);

  useEffect(() => {
    const label = lastDelivery?.receipt.label;
    if (label?.conflict) notify(CONFLICT);
    else if (lastDelivery?.receipt.review?.applied === false) notify(TOO_LATE);
    else if (label?.edits.some((edit) => edit.outcome === "conflict")) notify(EDIT_CONFLICT);
  }, [lastDelivery, notify]);
  const replacedInSight = justReplaced && !visit && shown.length > 0;
  useEffect(() => {
    if (replacedInSight) notify(REPLACED);
  }, [replacedInSight, notify]);

  function storing(write: () => void): boolean {
    try {
      write();
      return true;
    } catch {
      notify(STORAGE_FAILURE);
      return false;
    }
  }

  function open(tileIds: number[]) {
    const fromQueue = visit?.fromQueue ?? true;
    const sceneId = shown[0]?.scene.id;
    const end = fromQueue || !sceneId ? queueAddress(project.id) : sceneAddress(project.id, sceneId);
    navigate(tileIds.length > 0 ? visitAddress(project.id, { tileIds, fromQueue }) : end, {
      replace: !!visit,
    });
  }

  function submit(answers: (Answer | undefined)[]) {
    if (shown.length === 0 || replacedInSight) return;
    if (Math.abs(Date.now() - answeredAt.current) < DOUBLE_TAP_MS[pageSize > 1 ? "page" : "tile"]) return;
    answeredAt.current = Date.now();
    const stored = storing(() => {
      // Going back to a second opinion or a review would open someone else's label.
      if (!reviewing) desk.extendTrail(shown.filter((view) => !isBlind(view)).map(({ tile }) => tile.id));
      shown.forEach((view, index) => {
        const answer = answers[index];
        if (answer) desk.submit(view, answer, stopwatch.seconds / shown.length);
        else desk.discard(view);
      });
      notify(undefined);
      setLastAnswer(answers.length === 1 && !reviewing ? answers[0] : undefined);
    });
    // At once, so that a second press cannot answer the same tile again.
    flushSync(() => {
      queue.moveOn();
      if (visit && stored) open(visit.tileIds.slice(shown.length));
    });
  }

  return {
    ...{
      project,
      visit,
      reviewing,
      desk,
      queue,
      shown,
      upcoming,
      trouble,
      submit,
      open,
      lastAnswer,
      notice,
      notify,
    },
    display: useDisplay(project.id),
    keep: (view, work) =>
      storing(() => (work ? desk.keep({ ...work, view, seconds: stopwatch.seconds }) : desk.discard(view))),
  };
}

function useDesk(project: Project, reviewing: boolean): Desk {
  const user = useUser();
  const outbox = useOutbox();
  useStore(outbox);
  const [desk] = useState(() => new Desk(project, outbox, user.uuid, undefined, reviewing));
  desk.project = project; // an admin may have added a class
  return desk;
}

/** Times the tiles on screen by the analyst's input, and reports that input. */
function useStopwatch(desk: Desk, shown: TileView[], onInput: () => void): Stopwatch {
  // biome-ignore lint/correctness/useExhaustiveDependencies: newer views of the same tiles keep their time
  const stopwatch = useMemo(
    () => new Stopwatch(Math.max(0, ...shown.map((view) => desk.draftOf(view)?.seconds ?? 0))),
    [idsOf(shown)],
  );
  function note() {
    stopwatch.tick();
    onInput();
  }
  // Captured, so that the key that answers a tile counts for that tile and not for the next.
  useWindowEvent("keydown", (event) => event.repeat || note(), { capture: true });
  useWindowEvent("pointerdown", note, { capture: true });
  useWindowEvent("wheel", note, { capture: true, passive: true });
  return stopwatch;
}

function useNotice() {
  const [notice, setNotice] = useState<{ text: string }>();
  const notify = useCallback((text: string | undefined) => setNotice(text ? { text } : undefined), []);
  useEffect(() => {
    const timer = notice && setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  return { notice: notice?.text, notify };
}

export function idsOf(views: TileView[]): string {
  return views.map(({ tile }) => tile.id).join();
}
