import { api } from "@/api/client";
import type { Model, Project } from "@/api/types";
import { usePages } from "@/api/usePages";
import { projectKey } from "@/projects/queries";
import { score } from "@/shell/wording";

/** Newest first. */
export const NO_MODEL =
  "No model yet. The first appears once a round is labelled and its training has ended.";

export function useModels(project: Project, limit: number) {
  return usePages([...projectKey(project.id), "models", limit], (after) =>
    api.GET("/api/v1/projects/{project_id}/models", {
      params: { path: { project_id: project.id }, query: { after, limit, newest_first: true } },
    }),
  );
}

export function interval({ f1_low, f1_high }: Model): string {
  return f1_low === null ? "" : `${score(f1_low)} to ${score(f1_high)}`;
}
