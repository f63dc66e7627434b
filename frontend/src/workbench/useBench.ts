import { useCallback, useEffect, useLayoutEffect, useState } from "react";
import type { Lease, Project } from "@/api/types";
import { useStore } from "@/state/Store";
import { type Framing, SceneView } from "./map/SceneView";
import type { Answer, TileQueue } from "./queue/TileQueue";
import { useTileQueue } from "./queue/useTileQueue";

/** What the workbench is made of, whichever the kind of project. */
export interface Bench {
  project: Project;
  queue: TileQueue;
  view: SceneView;
  lease: Lease | null;
  /** Whether the analyst can see the tile, and so may answer it. */
  ready: boolean;
  answer(answer: Answer): void;
  notice: string | undefined;
  notify(text: string): void;
}

export const STORAGE_FAILURE = "This browser's storage is full or switched off, so your work cannot be kept.";
const CONFLICT =
  "Someone else changed that tile first. Your label is kept as a conflict and overwrote nothing.";
const EDIT_CONFLICT = "Your label is saved, but an object you edited keeps someone else's outline.";
const REPLACED = "That tile left your queue before you began it. Here is the next.";
const NOTICE_MS = 5000;

export function useBench(project: Project, framing: Framing): Bench {
  const queue = useTileQueue(project);
  const [view] = useState(() => new SceneView(framing));
  const { loadedTileId } = useStore(view);
  const { current: lease, justReplaced, lastReceipt } = queue.state;
  const loaded = lease !== null && lease.tile.id === loadedTileId;

  useLayoutEffect(() => view.show(lease), [view, lease]);
  useEffect(() => () => view.show(null), [view]);
  useEffect(() => {
    if (loaded) for (const upcoming of queue.upcoming) view.prefetch(upcoming);
  });

  const [notice, setNotice] = useState<{ text: string }>();
  const notify = useCallback((text: string) => setNotice({ text }), []);
  useEffect(() => {
    const timer = notice && setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  useEffect(() => {
    const label = lastReceipt?.label;
    if (label?.conflict) notify(CONFLICT);
    else if (label?.edits.some((edit) => edit.outcome === "conflict")) notify(EDIT_CONFLICT);
  }, [lastReceipt, notify]);
  useEffect(() => {
    if (justReplaced && queue.state.current) notify(REPLACED);
  }, [justReplaced, queue, notify]);

  function answer(given: Answer) {
    try {
      if (lease) queue.answer(lease, given);
      setNotice(undefined);
    } catch {
      notify(STORAGE_FAILURE);
    }
  }

  return {
    project,
    queue,
    view,
    lease,
    ready: loaded && !justReplaced,
    answer,
    notice: notice?.text,
    notify,
  };
}
