import { describeFailure, isRefusal } from "@/api/ApiError";
import type { LabelIn, Receipt, ReviewIn } from "@/api/types";
import { Store } from "@/state/Store";
import type { StoredRecords } from "@/state/StoredRecords";
import type { TileView } from "@/workbench/types";

export interface Submission {
  projectId: number;
  /** Kept so that the tile can be opened again before the server has its label. */
  view: TileView;
  label: LabelIn;
  /** Makes it a review, whose correction, if it has one, is the label. */
  review?: Pick<ReviewIn, "verdict" | "rival" | "comment">;
  position: number;
  /** Why the server will not take it. It stays until the analyst decides. */
  refusal?: string;
}

/** An open workbench: it wants new leases with each receipt. */
export interface Recipient {
  projectId: number;
  readonly reviewing: boolean;
  readonly leaseCount: number;
  receive(submission: Submission, receipt: Receipt): void;
}

type Send = (submission: Submission, leaseCount: number) => Promise<Receipt>;

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;

/** One user's labels, from the key press until the server has acknowledged them. */
export class Outbox extends Store<{ submissions: Submission[]; trouble: string | null }> {
  recipient: Recipient | undefined;
  private running = false;
  private sending = false;
  private retryMs = FIRST_RETRY_MS;
  private retryTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly records: StoredRecords<Submission>,
    private readonly send: Send,
  ) {
    super({ submissions: [], trouble: null });
    this.reread();
  }

  get unsent(): Submission[] {
    return this.state.submissions.filter((submission) => submission.refusal === undefined);
  }

  get refused(): Submission[] {
    return this.state.submissions.filter((submission) => submission.refusal !== undefined);
  }

  start(): void {
    this.running = true;
    void this.flush();
  }

  stop(): void {
    this.running = false;
    clearTimeout(this.retryTimer);
  }

  /** Throws, and sends nothing, if the browser cannot store it. */
  add(submission: Omit<Submission, "position" | "refusal">): void {
    const position = (this.state.submissions.at(-1)?.position ?? 0) + 1;
    this.store({ ...submission, position, refusal: undefined });
    void this.flush();
  }

  remove(submission: Submission): void {
    this.records.remove(submission.label.id);
    this.reread();
  }

  /**
   * Sends what is waiting, in order, including what other tabs have left.
   * A label that keeps failing holds back only those of the same tile or the same objects.
   */
  async flush(): Promise<void> {
    this.reread();
    if (this.sending) return;
    clearTimeout(this.retryTimer);
    const held: Submission[] = [];
    const next = () => this.unsent.find(({ label }) => held.every((other) => other.label.id !== label.id));
    let trouble: string | null = null;

    this.sending = true;
    for (let submission = next(); submission && this.running; submission = next()) {
      try {
        if (dependsOn(submission, held)) held.push(submission);
        else await this.deliver(submission);
      } catch (error) {
        held.push(submission);
        trouble = describeFailure(error);
      }
    }
    this.sending = false;

    this.update({ trouble });
    if (trouble) this.retryTimer = setTimeout(() => this.flush(), this.retryMs);
    this.retryMs = trouble ? Math.min(2 * this.retryMs, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
  }

  /** Throws if it must be sent again. */
  private async deliver(submission: Submission): Promise<void> {
    const recipient = () =>
      this.recipient?.projectId === submission.projectId && this.recipient.reviewing === !!submission.review
        ? this.recipient
        : undefined;
    try {
      const receipt = await this.send(submission, recipient()?.leaseCount ?? 0);
      this.remove(submission);
      recipient()?.receive(submission, receipt);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      this.store({ ...submission, refusal: error.message });
    }
  }

  private store(submission: Submission): void {
    this.records.put(submission.label.id, submission);
    this.reread();
  }

  private reread(): void {
    this.update({ submissions: this.records.all().sort((a, b) => a.position - b.position) });
  }
}

function dependsOn(submission: Submission, earlier: Submission[]): boolean {
  const touched = ({ label }: Submission) => [label.tile_id, ...label.edits.map((edit) => edit.object_id)];
  return touched(submission).some((id) => earlier.flatMap(touched).includes(id));
}
