import { describeFailure } from "@/api/ApiError";
import type { Queue, Receipt } from "@/api/types";
import type { Recipient, Submission } from "@/outbox/Outbox";
import { Store } from "@/state/Store";
import { isLease, type Lease } from "../types";
import { type Desk, including } from "./Desk";

export interface LeaseApi {
  take(count: number, active: number): Promise<Queue>;
  renew(lease: Lease): Promise<{ held: boolean }>;
  release(): Promise<unknown>;
}

interface State {
  /** The tile on screen, or a page of the grid. A page never grows: an addition might go unseen. */
  shown: Lease[];
  /** The server's latest word; null until it has spoken. */
  offered: Queue | null;
  /** Why there is no newer word. */
  trouble: string | null;
  /** The tile changed by itself a moment ago, so a key pressed now was meant for the one before. */
  justReplaced: boolean;
  lastDelivery: { submission: Submission; receipt: Receipt } | null;
}

const POLL_MS = 1000;
const RENEW_MS = 20_000;
const REACTION_MS = 700;
const TILES_AHEAD = 3;

/** Decides which tiles the analyst sees, from the server's leases, the outbox and the drafts. */
export class TileQueue extends Store<State> implements Recipient {
  readonly projectId: number;
  readonly reviewing: boolean;
  /** Tile ids, with the revision that was answered: a late reply may still list them. */
  private readonly answered = new Map<number, number>();
  /**
   * Lease ids, since a review may leave the revision as it was and the tile may come again.
   * With their tiles, since a restored server can give an id out again.
   */
  private readonly reviewed = new Map<number, number>();
  /** Zero until the queue is opened: someone who only visits a tile holds no leases. */
  private pageSize = 0;
  private begun = false;
  private renewedAt = 0;
  private asking = false;
  private askAgain = false;
  private pollTimer: ReturnType<typeof setInterval> | undefined;

  constructor(
    private readonly desk: Desk,
    private readonly leases: LeaseApi,
  ) {
    super({ shown: [], offered: null, trouble: null, justReplaced: false, lastDelivery: null });
    this.projectId = desk.project.id;
    this.reviewing = desk.reviewing;
  }

  /** A page asks for its leases once, after its last label. */
  get leaseCount(): number {
    return this.pageSize === 1 ? this.wanted : 0;
  }

  /** The tiles to prefetch. */
  get upcoming(): Lease[] {
    const waiting = this.available.filter((lease) => !find(this.state.shown, lease));
    return waiting.slice(0, this.wanted - this.pageSize);
  }

  start(): void {
    this.desk.outbox.recipient = this;
    this.pollTimer = setInterval(() => {
      const lacking = this.state.shown.length === 0 || !this.state.offered;
      if (lacking && !this.asking && !this.sending) void this.refresh();
    }, POLL_MS);
  }

  stop(): void {
    this.desk.outbox.recipient = undefined;
    clearInterval(this.pollTimer);
    this.release();
    this.pageSize = 0;
  }

  /** Shows this many tiles at a time from now on. */
  open(pageSize: number): void {
    if (pageSize === this.pageSize) return;
    this.pageSize = pageSize;
    // A page is not made of the few tiles that were held for showing one at a time.
    if (pageSize > 1) this.update({ offered: null, shown: [] });
    else this.show();
    void this.refresh();
  }

  /** Leases stay while they protect work that the server does not have yet. */
  release(): void {
    if (this.pageSize === 0 || this.drafted.length > 0 || this.desk.unsent.length > 0) return;
    this.leases.release().catch(() => {}); // they expire anyway
  }

  async refresh(): Promise<void> {
    this.askAgain = this.asking;
    if (this.asking || this.pageSize === 0) return;
    this.asking = true;
    const { offered } = this.state;
    try {
      const queue = await this.leases.take(this.wanted, this.pageSize);
      const overtaken = this.state.offered !== offered || this.askAgain;
      if (!overtaken) this.follow(queue);
    } catch (error) {
      this.update({ trouble: describeFailure(error) });
    }
    this.asking = false;
    if (this.askAgain) await this.refresh();
  }

  /** Real input: it makes the tiles the analyst's own, and keeps their leases alive. */
  noteInput(): void {
    const [first] = this.state.shown;
    if (!first) return;
    this.begun = true;
    if (Date.now() - this.renewedAt < RENEW_MS) return;
    this.renewedAt = Date.now();
    this.leases.renew(first).then(
      // After a long break, the tile is leased again if nobody has taken it.
      ({ held }) => (held || this.isAnswered(first) ? undefined : this.refresh()),
      () => {}, // the label is stored even if the lease is gone
    );
  }

  /** After labels went into the outbox, from the queue or from a visit. */
  moveOn(): void {
    const shown = this.state.shown.filter((lease) => !this.isAnswered(lease));
    if (shown.length > 0) this.update({ shown });
    else if (this.pageSize > 0) this.show();
  }

  receive(submission: Submission, receipt: Receipt): void {
    if (submission.review && isLease(submission.view))
      this.reviewed.set(submission.view.id, submission.view.tile.id);
    else this.answered.set(submission.label.tile_id, submission.label.based_on);
    const shown = this.state.shown.map((lease) => including(lease, submission));
    this.update({ shown, lastDelivery: { submission, receipt } });
    if (receipt.queue && this.pageSize === 1) this.follow(receipt.queue);
    else if (!this.sending) void this.refresh();
  }

  private get wanted(): number {
    return this.pageSize + Math.max(this.pageSize, TILES_AHEAD);
  }

  private get sending(): boolean {
    return this.desk.unsent.length > 0 && this.desk.outbox.state.trouble === null;
  }

  private get drafted(): Lease[] {
    const views = this.desk.drafts.map((draft) => draft.view);
    return views.filter(isLease).sort((a, b) => a.id - b.id);
  }

  private get available(): Lease[] {
    return (this.state.offered?.leases ?? []).filter((lease) => !this.isAnswered(lease));
  }

  private isAnswered({ id, tile }: Lease): boolean {
    const inOutbox = this.desk.outbox.state.submissions.some(({ label }) => label.tile_id === tile.id);
    return (
      inOutbox || this.reviewed.get(id) === tile.id || (this.answered.get(tile.id) ?? -1) >= tile.revision
    );
  }

  private follow(offered: Queue): void {
    this.update({ offered, trouble: null });
    const { shown } = this.state;
    const { available } = this;
    if (shown.length === 0) {
      this.show();
    } else if (this.begun || shown.some((lease) => find(available, lease))) {
      // The revision, its label and the proposals stay those that the analyst began from.
      const renewed = (lease: Lease) => ({
        ...(find(available, lease) ?? lease),
        tile: lease.tile,
        proposals: lease.proposals,
        label: lease.label,
        case: lease.case,
      });
      this.update({ shown: shown.map(renewed) });
    } else {
      this.update({ justReplaced: true });
      setTimeout(() => this.update({ justReplaced: false }), REACTION_MS);
      this.show();
    }
  }

  /** Unfinished work comes first. A page is in the order of its leases, so a reload does not shuffle it. */
  private show(): void {
    const { drafted } = this;
    const fresh = this.available.filter((lease) => !find(drafted, lease));
    const shown = [...drafted, ...fresh].slice(0, this.pageSize).sort((a, b) => a.id - b.id);
    this.begun = drafted.length > 0;
    this.renewedAt = this.begun ? 0 : Date.now();
    this.update({ shown });
  }
}

function find(leases: Lease[], { tile }: Lease): Lease | undefined {
  return leases.find((lease) => lease.tile.id === tile.id);
}
