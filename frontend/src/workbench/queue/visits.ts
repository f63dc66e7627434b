/** Tiles that are opened by their ids, with no lease. */
import { queryOptions, useQueries, useQueryClient } from "@tanstack/react-query";
import { useLayoutEffect } from "react";
import { describeFailure, isRefusal } from "@/api/ApiError";
import { api, bodyOf } from "@/api/client";
import type { Submission } from "@/outbox/Outbox";
import type { TileView } from "../types";
import { type Desk, including } from "./Desk";

const KEY = ["visited tile"];
const RETRY_MS = 1500;

export function inTile(projectId: number, tileId: number) {
  return { params: { path: { project_id: projectId, tile_id: tileId } } };
}

export function fetchTile(projectId: number, tileId: number): Promise<TileView> {
  return bodyOf(api.GET("/api/v1/projects/{project_id}/tiles/{tile_id}", inTile(projectId, tileId)));
}

/** Fetched once for each time that it is opened, so that its revision is the one that the analyst saw. */
function tileQuery(desk: Desk, tileId: number) {
  return queryOptions({
    queryKey: [...KEY, tileId],
    async queryFn(): Promise<TileView> {
      const draft = desk.drafts.find(({ view }) => view.tile.id === tileId);
      return draft?.view ?? desk.foresee(tileId) ?? fetchTile(desk.project.id, tileId);
    },
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    retry: (_, error) => !isRefusal(error),
    retryDelay: RETRY_MS,
  });
}

/** The first page, once all of it has arrived, and those of the rest that have. */
export function useVisitedTiles(desk: Desk, tileIds: number[], pageSize: number, lastStored?: Submission) {
  const queries = useQueries({ queries: tileIds.map((id) => tileQuery(desk, id)) });
  const client = useQueryClient();
  useLayoutEffect(() => {
    if (lastStored)
      client.setQueriesData<TileView>({ queryKey: KEY }, (view) => view && including(view, lastStored));
  }, [client, lastStored]);

  const arrived = (some: typeof queries) => some.flatMap(({ data }) => (data ? [data] : []));
  const page = queries.slice(0, pageSize);
  const failure = page.find((query) => query.failureReason)?.failureReason;
  return {
    shown: page.every(({ data }) => data) ? arrived(page) : [],
    upcoming: arrived(queries.slice(pageSize, 2 * pageSize + 1)),
    trouble: failure ? describeFailure(failure) : null,
  };
}
