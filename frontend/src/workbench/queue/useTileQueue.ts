import { useWindowEvent } from "@mantine/hooks";
import { useEffect, useState } from "react";
import { api, bodyOf, inProject } from "@/api/client";
import { useStore } from "@/state/Store";
import type { Desk } from "./Desk";
import { type LeaseApi, TileQueue } from "./TileQueue";

function leaseApi(projectId: number, reviewing: boolean): LeaseApi {
  const leases = `/api/v1/projects/{project_id}/${reviewing ? "reviews/" : ""}leases` as const;
  const project = inProject(projectId);
  return {
    take: (count, active) => bodyOf(api.POST(leases, { ...project, body: { count, active } })),
    renew: (lease) =>
      bodyOf(
        api.POST("/api/v1/projects/{project_id}/leases/{lease_id}/renew", {
          params: { path: { project_id: projectId, lease_id: lease.id } },
        }),
      ),
    release: () => api.DELETE(leases, { ...project, keepalive: true }),
  };
}

/** Runs a project's queue while the workbench is open. With no page size, it is left as it is. */
export function useTileQueue(desk: Desk, pageSize: number | undefined): TileQueue {
  const [queue] = useState(() => new TileQueue(desk, leaseApi(desk.project.id, desk.reviewing)));
  useStore(queue);

  useEffect(() => {
    queue.start();
    return () => queue.stop();
  }, [queue]);
  useEffect(() => {
    if (pageSize) queue.open(pageSize);
  }, [queue, pageSize]);

  useWindowEvent("focus", () => queue.refresh());
  useWindowEvent("pagehide", () => queue.release());
  return queue;
}
