import { useWindowEvent } from "@mantine/hooks";
import { createContext, type ReactNode, useContext, useEffect, useState } from "react";
import { api, bodyOf } from "@/api/client";
import type { Receipt } from "@/api/types";
import { useUser } from "@/session/session";
import { StoredRecords } from "@/state/StoredRecords";
import { Outbox, type Submission } from "./Outbox";

const OutboxContext = createContext<Outbox | null>(null);

function sendLabel({ projectId, label, review }: Submission, leaseCount: number): Promise<Receipt> {
  const params = { path: { project_id: projectId }, query: { lease: leaseCount } };
  if (!review) return bodyOf(api.POST("/api/v1/projects/{project_id}/labels", { params, body: label }));
  const { id, tile_id, based_on, seconds, proposals: _, ...answer } = label;
  const correction = review.verdict === "corrected" ? answer : null;
  const body = { id, tile_id, based_on, seconds, correction, ...review };
  return bodyOf(api.POST("/api/v1/projects/{project_id}/reviews", { params, body }));
}

/** Sends the user's labels for as long as they are signed in, whichever page is open. */
export function OutboxProvider({ children }: { children: ReactNode }) {
  const user = useUser();
  const [outbox] = useState(() => new Outbox(new StoredRecords(`outbox:${user.uuid}`), sendLabel));
  useEffect(() => {
    outbox.start();
    return () => outbox.stop();
  }, [outbox]);
  useWindowEvent("online", () => outbox.flush());
  useWindowEvent("focus", () => outbox.flush());
  return <OutboxContext value={outbox}>{children}</OutboxContext>;
}

export function useOutbox(): Outbox {
  const outbox = useContext(OutboxContext);
  if (!outbox) throw new Error("useOutbox needs an OutboxProvider above it.");
  return outbox;
}
