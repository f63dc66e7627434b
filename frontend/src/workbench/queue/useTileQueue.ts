import { useWindowEvent } from "@mantine/hooks";
import { useEffect, useState } from "react";
import { api, bodyOf, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { useOutbox } from "@/outbox/OutboxProvider";
import { useUser } from "@/session/session";
import { useStore } from "@/state/Store";
import { StoredRecords } from "@/state/StoredRecords";
import { type LeaseApi, TileQueue } from "./TileQueue";

function leaseApi(projectId: number): LeaseApi {
  const project = inProject(projectId);
  return {
    take: (count) =>
      bodyOf(api.POST("/api/v1/projects/{project_id}/leases", { ...project, body: { count } })),
    renew: (lease) =>
      api.POST("/api/v1/projects/{project_id}/leases/{lease_id}/renew", {
        params: { path: { project_id: projectId, lease_id: lease.id } },
      }),
    release: () => api.DELETE("/api/v1/projects/{project_id}/leases", { ...project, keepalive: true }),
  };
}

/** Runs a project's queue while the workbench is open, and renders again whenever it moves. */
export function useTileQueue(project: Project): TileQueue {
  const user = useUser();
  const outbox = useOutbox();
  const [queue] = useState(
    () =>
      new TileQueue(
        project,
        leaseApi(project.id),
        outbox,
        new StoredRecords(`draft:${user.id}:${project.id}`),
      ),
  );
  useStore(queue);
  useStore(outbox);

  useEffect(() => {
    queue.start();
    return () => queue.stop();
  }, [queue]);

  // Captured, so that the key that answers a tile counts for that tile and not for the next.
  useWindowEvent("keydown", (event) => event.repeat || queue.noteInput(), { capture: true });
  useWindowEvent("pointerdown", () => queue.noteInput(), { capture: true });
  useWindowEvent("wheel", () => queue.noteInput(), { capture: true, passive: true });
  useWindowEvent("focus", () => queue.refresh());
  useWindowEvent("pagehide", () => queue.release());
  return queue;
}
