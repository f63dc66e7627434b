import { queryOptions } from "@tanstack/react-query";
import { api, bodyOf, inProject } from "@/api/client";

/** Everything about one project shares this start, so that one change can refresh it all. */
export function projectKey(projectId: number) {
  return ["projects", projectId] as const;
}

export const projectsQuery = queryOptions({
  queryKey: ["projects"],
  queryFn: () => bodyOf(api.GET("/api/v1/projects")),
  refetchInterval: 5000,
});

export function projectQuery(projectId: number) {
  return queryOptions({
    queryKey: projectKey(projectId),
    queryFn: () => bodyOf(api.GET("/api/v1/projects/{project_id}", inProject(projectId))),
  });
}

export function statusQuery(projectId: number) {
  return queryOptions({
    queryKey: [...projectKey(projectId), "status"],
    queryFn: () => bodyOf(api.GET("/api/v1/projects/{project_id}/status", inProject(projectId))),
  });
}
