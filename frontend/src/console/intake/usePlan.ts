import { useState } from "react";
import { api, bodyOf } from "@/api/client";
import type { Project } from "@/api/types";
import { earlierFirst, type Pair, pairName, pairUp } from "./pairing";

export async function inspectRaster(projectId: number, uploadId: number) {
  const params = { path: { project_id: projectId, upload_id: uploadId } };
  const upload = await bodyOf(api.GET("/api/v1/projects/{project_id}/uploads/{upload_id}", { params }));
  return { ...upload, acquired: upload.raster.acquired };
}

export type Raster = Awaited<ReturnType<typeof inspectRaster>> & { path: string };

/** What the admin has said of a scene, and what the server said against it. */
export interface Details {
  name: string;
  site?: string;
  acquired_at?: string;
  heldOut?: boolean;
  refusal?: string;
}

export interface PlannedScene extends Details {
  id: string;
  files: Raster[];
}

const byPath = new Intl.Collator(undefined, { numeric: true });

/** The scenes that some rasters will make. What was paired or parted by hand stays so as more arrive. */
export function usePlan(kind: Project["kind"], arrived: Raster[]) {
  const [byHand, setByHand] = useState<Pair<number>[]>([]);
  const [parted, setParted] = useState<number[]>([]);
  const [details, setDetails] = useState<Record<string, Partial<Details>>>({});
  const rasters = arrived.toSorted((one, other) => byPath.compare(one.path, other.path));

  function pairs(): Pair<Raster>[] {
    const byId = new Map(rasters.map((raster) => [raster.id, raster]));
    const chosen = byHand
      .map((ids) => ids.flatMap((id) => byId.get(id) ?? []))
      .filter((files): files is Pair<Raster> => files.length === 2);
    const taken = new Set([...parted, ...chosen.flat().map(({ id }) => id)]);
    return [...chosen, ...pairUp(rasters.filter(({ id }) => !taken.has(id)))];
  }

  const named =
    kind === "change"
      ? pairs().map((files) => ({ files, name: pairName(files) }))
      : rasters.map((raster) => ({ files: [raster], name: raster.name }));
  const uses = new Map<string, number>();
  for (const { name } of named) uses.set(name, (uses.get(name) ?? 0) + 1);
  const scenes = named
    .map(({ files, name }) => ({ files, name: uses.get(name) === 1 ? name : (files.at(-1)?.path ?? name) }))
    .toSorted((one, other) => byPath.compare(one.name, other.name))
    .map(({ files, name }): PlannedScene => {
      const id = files
        .map(({ id }) => id)
        .toSorted()
        .join();
      return { id, files, name, ...details[id] };
    });
  const used = new Set(scenes.flatMap(({ files }) => files));

  const without = (files: Raster[]) => byHand.filter((ids) => !files.some(({ id }) => ids.includes(id)));
  const join = (files: Raster[]) => setByHand([...without(files), files.map(({ id }) => id) as Pair<number>]);
  return {
    scenes,
    unpaired: rasters.filter((raster) => !used.has(raster)),
    pair: (files: Pair<Raster>) => join(files.toSorted(earlierFirst)),
    swap: ({ files }: PlannedScene) => join(files.toReversed()),
    part({ files }: PlannedScene) {
      setByHand(without(files));
      setParted([...parted, ...files.map(({ id }) => id)]);
    },
    describe({ id }: PlannedScene, changes: Partial<Details>) {
      setDetails((old) => ({ ...old, [id]: { ...old[id], ...changes } }));
    },
  };
}

export type Plan = ReturnType<typeof usePlan>;
