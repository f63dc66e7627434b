/** The workbench's own addresses. A visit lives in its address, so that it survives a reload. */
import { useRoute, useSearchParams } from "wouter";

/** Tiles that the analyst opened, as opposed to those that the queue hands out. */
export interface Visit {
  tileIds: number[];
  /** Whether it ends at the queue, and not at the map of its scene. */
  fromQueue: boolean;
}

export const queueAddress = (projectId: number) => `/projects/${projectId}/label`;
export const reviewAddress = (projectId: number) => `${queueAddress(projectId)}/review`;
export const scenesAddress = (projectId: number) => `${queueAddress(projectId)}/scenes`;
export const sceneAddress = (projectId: number, sceneId: number) => `${scenesAddress(projectId)}/${sceneId}`;

export function visitAddress(projectId: number, { tileIds, fromQueue }: Visit): string {
  return `${queueAddress(projectId)}/tiles/${tileIds.join(",")}${fromQueue ? "?from=queue" : ""}`;
}

export function useVisitInAddress(): Visit | undefined {
  const [, params] = useRoute(/^\/projects\/\d+\/label\/tiles\/(?<ids>\d+(?:,\d+)*)$/);
  const [search] = useSearchParams();
  if (!params?.ids) return undefined;
  return {
    tileIds: [...new Set(params.ids.split(",").map(Number))],
    fromQueue: search.get("from") === "queue",
  };
}
