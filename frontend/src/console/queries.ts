import { queryOptions, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, bodyOf } from "@/api/client";
import type { Job } from "@/api/types";
import { projectKey, projectQuery, statusQuery } from "@/projects/queries";

const LIVE = { refetchInterval: 1500 };
const OCCASIONAL = { refetchInterval: 10_000 };

type Page<Item> = { items: Item[]; next: number | null };

async function everyPage<Item>(
  page: (after?: number) => Promise<Page<Item>>,
  after?: number,
): Promise<Item[]> {
  const { items, next } = await page(after);
  return next === null ? items : [...items, ...(await everyPage(page, next))];
}

function pageParams(projectId: number, after?: number) {
  return { params: { path: { project_id: projectId }, query: { after } } };
}

export function useStatus(projectId: number) {
  useQuery({ ...projectQuery(projectId), ...OCCASIONAL }); // keeps the schedule's next run current
  return useQuery({ ...statusQuery(projectId), ...LIVE });
}

export function roundsQuery(projectId: number) {
  const page = (after?: number) =>
    bodyOf(api.GET("/api/v1/projects/{project_id}/rounds", pageParams(projectId, after)));
  return queryOptions({
    queryKey: [...projectKey(projectId), "rounds"],
    queryFn: () => everyPage(page),
    ...LIVE,
  });
}

export function modelsQuery(projectId: number) {
  const page = (after?: number) =>
    bodyOf(api.GET("/api/v1/projects/{project_id}/models", pageParams(projectId, after)));
  return queryOptions({
    queryKey: [...projectKey(projectId), "models"],
    queryFn: () => everyPage(page),
    ...LIVE,
  });
}

/** Only the newest page: a large import queues thousands. */
export function jobsQuery(projectId: number, state: Job["state"][]) {
  const params = { path: { project_id: projectId }, query: { state } };
  return queryOptions({
    queryKey: [...projectKey(projectId), "jobs", state],
    queryFn: () => bodyOf(api.GET("/api/v1/projects/{project_id}/jobs", { params })),
    ...LIVE,
  });
}

/** An admin's change, after which the whole page is refreshed at once. */
export function useProjectChange<Input = void>(
  projectId: number,
  request: (input: Input) => Parameters<typeof bodyOf>[0],
) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (input: Input) => bodyOf(request(input)),
    onSuccess: () => client.invalidateQueries({ queryKey: projectKey(projectId) }),
  });
}
