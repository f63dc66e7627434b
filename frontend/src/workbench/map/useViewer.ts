import { useEffect, useLayoutEffect, useState } from "react";
import { useStore } from "@/state/Store";
import type { Display } from "./display";
import { type Framing, keyOfSubject, type Subject, Viewer } from "./Viewer";

interface Options extends Framing {
  display: Display;
  shown: Subject | undefined;
  upcoming?: Subject[];
}

/** Keeps a viewer on a subject, in the chosen bands, and then prefetches those to come. */
export function useViewer({ display, shown, upcoming = [], ...framing }: Options) {
  const [viewer] = useState(() => new Viewer(framing));
  const { painted, failing } = useStore(viewer);
  const asChosen = ({ scene, tile }: Subject) => ({ scene: display.asChosen(scene), tile });
  const subject = shown && asChosen(shown);
  const ready = subject !== undefined && keyOfSubject(subject) === painted;

  useLayoutEffect(() => viewer.show(subject));
  useEffect(() => () => viewer.show(undefined), [viewer]);
  useEffect(() => {
    if (ready) for (const next of upcoming) viewer.prefetch(asChosen(next));
  });
  return { viewer, ready, failing };
}
