import { describeFailure, isRefusal } from "@/api/ApiError";
import type { Project } from "@/api/types";
import { Store, useStore } from "@/state/Store";
import type { Picked } from "./DropTarget";
import { sendFile } from "./sendFile";
import { useKept } from "./useKept";

const AT_ONCE = 3;

export interface Transfer extends Picked {
  key: string;
  state: "waiting" | "sending" | "refused" | "interrupted" | "done";
  sent: number;
  cause?: string;
  uploadId?: number;
}

/** Sends files a few at a time. One that fails, fails alone. */
export class Uploads extends Store<{ transfers: Transfer[] }> {
  private readonly running = new Map<string, AbortController>();

  constructor(private readonly projectId: number) {
    super({ transfers: [] });
    addEventListener("beforeunload", (event) => {
      if (this.state.transfers.some(({ cause }) => !cause)) event.preventDefault();
    });
  }

  add = (picked: Picked[]): void => {
    const transfers = new Map(this.state.transfers.map((transfer) => [transfer.key, transfer]));
    for (const { file, path } of picked) {
      const key = `${path} ${file.size} ${file.lastModified}`;
      const hidden = file.name.startsWith(".");
      if (!hidden && !transfers.has(key)) transfers.set(key, { key, file, path, state: "waiting", sent: 0 });
    }
    this.update({ transfers: [...transfers.values()] });
    this.proceed();
  };

  remove(unwanted: (transfer: Transfer) => boolean): void {
    for (const { key } of this.state.transfers.filter(unwanted)) this.running.get(key)?.abort();
    this.update({ transfers: this.state.transfers.filter((transfer) => !unwanted(transfer)) });
  }

  retryInterrupted(): void {
    for (const { key, state } of this.state.transfers) {
      if (state === "interrupted") this.change(key, { state: "waiting", sent: 0, cause: undefined });
    }
    this.proceed();
  }

  private proceed(): void {
    const waiting = this.state.transfers.filter(({ state }) => state === "waiting");
    for (const transfer of waiting.slice(0, AT_ONCE - this.running.size)) void this.send(transfer);
  }

  private async send({ key, file }: Transfer): Promise<void> {
    const stop = new AbortController();
    this.running.set(key, stop);
    this.change(key, { state: "sending" });
    try {
      const id = await sendFile(this.projectId, file, stop.signal, (sent) => this.change(key, { sent }));
      this.change(key, { state: "done", uploadId: id });
    } catch (error) {
      this.change(key, {
        state: isRefusal(error) ? "refused" : "interrupted",
        cause: describeFailure(error),
      });
    }
    this.running.delete(key);
    this.proceed();
  }

  private change(key: string, changes: Partial<Transfer>): void {
    this.update({
      transfers: this.state.transfers.map((old) => (old.key === key ? { ...old, ...changes } : old)),
    });
  }
}

export function useUploads(project: Project, purpose: string) {
  const uploads = useKept(project, purpose, () => new Uploads(project.id));
  const { transfers } = useStore(uploads);
  const sending = transfers.some(({ state }) => state === "waiting" || state === "sending");
  const arrived = transfers.flatMap(({ path, uploadId }) => (uploadId ? { id: uploadId, path } : []));
  return { uploads, sending, arrived };
}
