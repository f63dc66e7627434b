import { v4 as uuid } from "uuid";
import { describeFailure } from "@/api/ApiError";
import type { LabelIn, Lease, Project, Queue, Receipt, SceneObject } from "@/api/types";
import type { Outbox, Recipient, Submission } from "@/outbox/Outbox";
import { Store } from "@/state/Store";
import type { StoredRecords } from "@/state/StoredRecords";
import { withSubmitted } from "../outlines/edits";
import { BLANK_DRAWING, type Drawing, isBlank } from "../outlines/OutlineEditor";
import { Stopwatch } from "./Stopwatch";

export interface LeaseApi {
  take(count: number): Promise<Queue>;
  renew(lease: Lease): Promise<unknown>;
  release(): Promise<unknown>;
}

export interface Draft {
  lease: Lease;
  drawing: Drawing;
  seconds: number;
}

export type Answer = Pick<LabelIn, "answer" | "skip_reason" | "edits">;

interface State {
  current: Lease | null;
  /** The server's latest word; null until it has spoken. */
  offered: Queue | null;
  /** Why there is no newer word. */
  trouble: string | null;
  /** The tile changed by itself a moment ago, so a key pressed now was meant for the one before. */
  justReplaced: boolean;
  lastReceipt: Receipt | null;
}

const POLL_MS = 1000;
const RENEW_MS = 20_000;
const REACTION_MS = 700;

/** Decides which tile the analyst sees, from the server's leases, the outbox and the drafts. */
export class TileQueue extends Store<State> implements Recipient {
  readonly leaseCount = 3;
  readonly projectId: number;
  /** Tile ids, with the revision that was answered: a late reply may still list them. */
  private readonly answered = new Map<number, number>();
  private stopwatch = new Stopwatch();
  private begun = false;
  private renewedAt = 0;
  private asking = false;
  private pollTimer: ReturnType<typeof setInterval> | undefined;

  constructor(
    private readonly project: Pick<Project, "id" | "classes">,
    private readonly leases: LeaseApi,
    private readonly outbox: Outbox,
    private readonly drafts: StoredRecords<Draft>,
  ) {
    super({ current: null, offered: null, trouble: null, justReplaced: false, lastReceipt: null });
    this.projectId = project.id;
  }

  /** The tiles to prefetch. */
  get upcoming(): Lease[] {
    return this.available.filter((lease) => lease.tile.id !== this.state.current?.tile.id);
  }

  start(): void {
    this.outbox.recipient = this;
    this.advance();
    void this.refresh();
    this.pollTimer = setInterval(() => {
      if (!this.state.current || !this.state.offered) void this.refresh();
    }, POLL_MS);
  }

  stop(): void {
    this.outbox.recipient = undefined;
    clearInterval(this.pollTimer);
    this.release();
  }

  /** Leases stay while they protect work that the server does not have yet. */
  release(): void {
    if (this.drafts.all().length > 0 || this.ownSubmissions(this.outbox.unsent).length > 0) return;
    this.leases.release().catch(() => {}); // they expire anyway
  }

  async refresh(): Promise<void> {
    if (this.asking) return;
    this.asking = true;
    const { offered } = this.state;
    try {
      const queue = await this.leases.take(this.leaseCount);
      const overtakenByReceipt = this.state.offered !== offered;
      if (!overtakenByReceipt) this.follow(queue);
    } catch (error) {
      this.update({ trouble: describeFailure(error) });
    }
    this.asking = false;
  }

  /** Real input: it makes the tile the analyst's own, and keeps its lease alive. */
  noteInput(): void {
    const { current } = this.state;
    if (!current) return;
    this.begun = true;
    this.stopwatch.tick();
    if (Date.now() - this.renewedAt < RENEW_MS) return;
    this.renewedAt = Date.now();
    this.leases.renew(current).catch(() => {}); // the label is stored even if the lease is gone
  }

  /** The lease's objects, with those of labels that are still on their way. */
  objectsOf(lease: Lease): SceneObject[] {
    return this.ownSubmissions(this.outbox.unsent).reduce((all, sent) => including(all, sent), lease).objects;
  }

  drawingOf(lease: Lease): Drawing {
    return this.draftOf(lease)?.drawing ?? BLANK_DRAWING;
  }

  keepDrawing(lease: Lease, drawing: Drawing): void {
    if (isBlank(drawing)) this.drafts.remove(lease.tile.id);
    else this.drafts.put(lease.tile.id, { lease, drawing, seconds: this.stopwatch.seconds });
  }

  /** Throws, and stays on the tile, if the browser cannot store the label. */
  answer(lease: Lease, answer: Answer): void {
    if (lease.tile.id !== this.state.current?.tile.id || this.state.justReplaced) return;
    const { tile } = lease;
    const { classes } = this.project;
    const { seconds } = this.stopwatch;
    const label = { id: uuid(), tile_id: tile.id, based_on: tile.revision, classes, seconds, ...answer };
    this.outbox.add({ projectId: this.projectId, lease, label });
    this.drafts.remove(tile.id);
    this.advance();
  }

  /** Turns a refused label back into a drawing. The tile on screen keeps its own draft. */
  reopen(submission: Submission): void {
    const { lease, label } = submission;
    const drawing = { ...BLANK_DRAWING, edits: label.edits ?? [] };
    this.drafts.put(lease.tile.id, { lease, drawing, seconds: label.seconds ?? 0 });
    this.outbox.remove(submission);
    this.show(lease);
  }

  receive(submission: Submission, receipt: Receipt): void {
    const { current } = this.state;
    this.answered.set(submission.label.tile_id, submission.label.based_on);
    this.update({ current: current && including(current, submission), lastReceipt: receipt });
    if (receipt.queue) this.follow(receipt.queue);
  }

  private get available(): Lease[] {
    const submitted = this.ownSubmissions(this.outbox.state.submissions).map(({ label }) => label.tile_id);
    const leases = this.state.offered?.leases ?? [];
    return leases.filter(
      ({ tile }) => this.answered.get(tile.id) !== tile.revision && !submitted.includes(tile.id),
    );
  }

  private ownSubmissions(submissions: Submission[]): Submission[] {
    return submissions.filter((submission) => submission.projectId === this.projectId);
  }

  private draftOf(lease: Lease): Draft | undefined {
    return this.drafts.all().find((draft) => draft.lease.tile.id === lease.tile.id);
  }

  private follow(offered: Queue): void {
    this.update({ offered, trouble: null });
    const { current } = this.state;
    const same = this.available.find((lease) => lease.tile.id === current?.tile.id);
    if (!current) {
      this.advance();
    } else if (same) {
      // The tile's revision stays the one that the analyst began from.
      this.update({ current: { ...same, tile: current.tile } });
    } else if (!this.begun) {
      this.update({ justReplaced: true });
      setTimeout(() => this.update({ justReplaced: false }), REACTION_MS);
      this.advance();
    }
  }

  private advance(): void {
    this.show(this.drafts.all()[0]?.lease ?? this.available[0] ?? null);
  }

  private show(current: Lease | null): void {
    const draft = current ? this.draftOf(current) : undefined;
    this.begun = draft !== undefined;
    this.stopwatch = new Stopwatch(draft?.seconds);
    this.renewedAt = draft ? 0 : Date.now();
    this.update({ current });
  }
}

function including(lease: Lease, submission: Submission): Lease {
  if (submission.lease.scene.id !== lease.scene.id) return lease;
  return { ...lease, objects: withSubmitted(lease.objects, submission.label.edits ?? []) };
}
