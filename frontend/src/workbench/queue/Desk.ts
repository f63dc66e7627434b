import { v4 as uuid } from "uuid";
import type { Project, SceneObject } from "@/api/types";
import type { Outbox, Submission } from "@/outbox/Outbox";
import { StoredRecords } from "@/state/StoredRecords";
import { withSubmitted } from "../outlines/edits";
import type { Drawing } from "../outlines/OutlineEditor";
import { reviewFor } from "../review/verdicts";
import { type Edit, isBlind, type TileView, type Verdict } from "../types";

/** Work on a tile that has not been submitted: a drawing, or a verdict on a page of the grid. */
export interface Work {
  drawing?: Drawing;
  verdict?: Verdict;
}

export interface Draft extends Work {
  /** As it was when the work began, revision included. */
  view: TileView;
  seconds: number;
}

export interface Answer extends Verdict {
  edits?: Edit[];
  /** How many were shown. */
  proposals?: number;
}

const REMEMBERED_PAGES = 200;

/** One analyst's work in one project, as far as the browser keeps it: drafts, labels and the way back. */
export class Desk {
  private readonly draftRecords: StoredRecords<Draft>;
  private readonly trailRecords: StoredRecords<number[][]>;

  constructor(
    public project: Pick<Project, "id" | "classes">,
    readonly outbox: Outbox,
    userUuid: string,
    storage?: Storage,
    readonly reviewing = false,
  ) {
    this.draftRecords = new StoredRecords(
      `${reviewing ? "review" : "draft"}:${userUuid}:${project.id}`,
      storage,
    );
    this.trailRecords = new StoredRecords(`trail:${userUuid}`, storage);
  }

  get drafts(): Draft[] {
    return this.draftRecords.all();
  }

  get unsent(): Submission[] {
    return this.outbox.unsent.filter(({ projectId }) => projectId === this.project.id);
  }

  get refused(): Submission[] {
    return this.outbox.refused.filter(
      ({ projectId, review }) => projectId === this.project.id && !!review === this.reviewing,
    );
  }

  /** The ids of the tiles answered here, oldest first, in the pages that they were answered in. */
  get trail(): number[][] {
    return this.trailRecords.get(this.project.id) ?? [];
  }

  draftOf({ tile }: TileView): Draft | undefined {
    return this.draftRecords.get(tile.id);
  }

  /** Throws if the browser cannot store it. */
  keep(draft: Draft): void {
    this.draftRecords.put(draft.view.tile.id, draft);
  }

  discard({ tile }: TileView): void {
    this.draftRecords.remove(tile.id);
  }

  /** Throws, and keeps the draft, if the browser cannot store the label. */
  submit(view: TileView, answer: Answer, seconds: number): void {
    const { id: projectId, classes } = this.project;
    const about = { id: uuid(), tile_id: view.tile.id, based_on: view.tile.revision, classes, seconds };
    const { comment: _, takesRival: __, ...said } = answer;
    const label = { ...about, edits: [], proposals: 0, ...said };
    this.outbox.add({ projectId, view, label, review: reviewFor(view, answer) });
    this.discard(view);
  }

  /** A correction keeps its place. */
  extendTrail(tileIds: number[]): void {
    const { trail } = this;
    const page = tileIds.filter((id) => !trail.some((earlier) => earlier.includes(id)));
    if (page.length > 0) this.trailRecords.put(this.project.id, [...trail, page].slice(-REMEMBERED_PAGES));
  }

  /** Turns a refused label back into a draft. */
  reopen(submission: Submission): void {
    const { view, label } = submission;
    this.keep({ view, drawing: { edits: label.edits, corners: [] }, seconds: label.seconds ?? 0 });
    this.outbox.remove(submission);
  }

  /** The view's objects, with those of labels that are still on their way. */
  objectsOf(view: TileView): SceneObject[] {
    return this.unsent.reduce(including, view).objects;
  }

  /** The tile as the server will have it, if its label is still on its way. */
  foresee(tileId: number): TileView | undefined {
    const sent = this.unsent.findLast(({ label }) => label.tile_id === tileId);
    if (!sent || sent.review || isBlind(sent.view)) return undefined;
    const { tile, scene } = sent.view;
    const { answer, skip_reason = null, based_on } = sent.label;
    return {
      scene,
      tile: { ...tile, revision: based_on + 1, state: answer === "skipped" ? "skipped" : "labelled" },
      objects: this.objectsOf(sent.view),
      proposals: answer === "skipped" ? sent.view.proposals : [],
      label: { answer, skip_reason, source: "analyst" },
    };
  }
}

/** The view with a label's edits applied, if it is of the same scene and neither is a second opinion. */
export function including<View extends TileView>(view: View, submission: Submission): View {
  if (submission.view.scene.id !== view.scene.id || isBlind(view) || isBlind(submission.view)) return view;
  return { ...view, objects: withSubmitted(view.objects, submission.label.edits) };
}
