import { api } from "@/api/client";
import type { Job, Project } from "@/api/types";
import { usePages } from "@/api/usePages";
import { projectKey } from "@/projects/queries";

export const JOB_POLL_MS = 1500;

export function isActive(job: Job | null | undefined): boolean {
  return job?.state === "queued" || job?.state === "running";
}

export function useJobs(
  project: Project,
  query: { state?: Job["state"][]; kind?: Job["kind"]; limit: number },
) {
  return usePages(
    [...projectKey(project.id), "jobs", query],
    (after) =>
      api.GET("/api/v1/projects/{project_id}/jobs", {
        params: { path: { project_id: project.id }, query: { ...query, after } },
      }),
    JOB_POLL_MS,
  );
}
