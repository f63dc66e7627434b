import { useQuery } from "@tanstack/react-query";
import { describeFailure } from "@/api/ApiError";
import { api, bodyOf } from "@/api/client";
import type { Predictions } from "../types";

const PATH = "/api/v1/projects/{project_id}/scenes/{scene_id}/predictions";
const POLL_MS = 700;

/** The live model's findings in a scene. A worker makes them when they are first wanted. */
export function usePredictions(projectId: number, sceneId: number, wanted: boolean) {
  const scene = { params: { path: { project_id: projectId, scene_id: sceneId } } };
  const { data, error } = useQuery({
    queryKey: ["predictions", sceneId, wanted],
    // Ordering again would restart a job that has failed, so a job is only watched.
    queryFn({ client, queryKey }): Promise<Predictions> {
      const ordered = client.getQueryData<Predictions>(queryKey)?.job;
      return bodyOf(ordered ? api.GET(PATH, scene) : api.POST(PATH, scene));
    },
    enabled: wanted,
    gcTime: 0,
    refetchInterval: ({ state }) =>
      state.data && !state.data.ready && !state.data.job?.finished_at ? POLL_MS : false,
  });
  if (data?.ready) return { predictions: data, status: undefined };
  const stopped = data?.job?.finished_at && `The job stopped. ${data.job.error ?? ""}`;
  const status = error ? describeFailure(error) : stopped || "The model is looking at this scene…";
  return { predictions: undefined, status: wanted ? status : undefined };
}
