import { useQuery } from "@tanstack/react-query";
import { api, bodyOf, inProject } from "@/api/client";
import type { components } from "@/api/schema";
import type { Project } from "@/api/types";

export type ImportRequest = components["schemas"]["ImportIn"];

const POLL_MS = 300;
const QUICK_POLLS = 10;

/** Checks each new request. A long check that is overtaken is cancelled, so that the next need not wait. */
export function useDryRun(project: Project, request: ImportRequest | undefined, scenes: number) {
  return useQuery({
    queryKey: ["dry run", project.id, scenes, request],
    enabled: request !== undefined,
    staleTime: "static",
    gcTime: 0,
    async queryFn({ signal }) {
      const body = { ...(request as ImportRequest), dry_run: true };
      let job = await bodyOf(
        api.POST("/api/v1/projects/{project_id}/imports", { ...inProject(project.id), body }),
      );
      const params = { path: { project_id: project.id, job_id: job.id } };
      for (let polls = 0; !job.finished_at; polls++) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        job = await bodyOf(api.GET("/api/v1/projects/{project_id}/jobs/{job_id}", { params }));
        if (signal.aborted && !job.finished_at && polls >= QUICK_POLLS)
          return bodyOf(api.POST("/api/v1/projects/{project_id}/jobs/{job_id}/cancel", { params }));
      }
      return job;
    },
  });
}
