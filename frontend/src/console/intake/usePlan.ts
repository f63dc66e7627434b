import { api, bodyOf } from "@/api/client";
import type { Project } from "@/api/types";
import { Store, useStore } from "@/state/Store";
import { useKept } from "../uploads/useKept";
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

interface Choices {
  byHand: Pair<number>[];
  parted: number[];
  details: Record<string, Partial<Details>>;
}

/** What was paired, parted or said by hand, by upload id. It stays so as more files arrive. */
class Corrections extends Store<Choices> {
  join(files: Raster[]): void {
    this.part(files);
    this.update({ byHand: [...this.state.byHand, files.map(({ id }) => id) as Pair<number>] });
  }

  part(files: Raster[]): void {
    const ids = files.map(({ id }) => id);
    this.update({
      byHand: this.state.byHand.filter((pair) => !pair.some((id) => ids.includes(id))),
      parted: [...this.state.parted, ...ids],
    });
  }

  /** An upload's id can be given out again once it is spent. */
  forget(files: Raster[]): void {
    const stays = (id: number | string) => !files.some((file) => file.id === Number(id));
    const { byHand, parted, details } = this.state;
    this.update({
      byHand: byHand.filter((pair) => pair.every(stays)),
      parted: parted.filter(stays),
      details: Object.fromEntries(Object.entries(details).filter(([id]) => id.split(",").every(stays))),
    });
  }

  describe({ id }: PlannedScene, changes: Partial<Details>): void {
    const { details } = this.state;
    this.update({ details: { ...details, [id]: { ...details[id], ...changes } } });
  }
}

/** The scenes that some rasters will make, any that were refused first. */
export function usePlan(project: Project, arrived: Raster[]) {
  const corrections = useKept(
    project,
    "plan",
    () => new Corrections({ byHand: [], parted: [], details: {} }),
  );
  const { byHand, parted, details } = useStore(corrections);
  const rasters = arrived.toSorted((one, other) => byPath.compare(one.path, other.path));

  function pairs(): Pair<Raster>[] {
    const byId = new Map(rasters.map((raster) => [raster.id, raster]));
    const chosen = byHand
      .map((ids) => ids.flatMap((id) => byId.get(id) ?? []))
      .filter((files): files is Pair<Raster> => files.length === 2);
    const taken = new Set(parted);
    return [...chosen, ...pairUp(rasters.filter(({ id }) => !taken.has(id)))];
  }

  const named =
    project.kind === "change"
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
    })
    .toSorted((one, other) => Number(!one.refusal) - Number(!other.refusal));
  const used = new Set(scenes.flatMap(({ files }) => files));

  return {
    scenes,
    unpaired: rasters.filter((raster) => !used.has(raster)),
    pair: (files: Pair<Raster>) => corrections.join(files.toSorted(earlierFirst)),
    swap: ({ files }: PlannedScene) => corrections.join(files.toReversed()),
    part: ({ files }: PlannedScene) => corrections.part(files),
    forget: (files: Raster[]) => corrections.forget(files),
    describe: (scene: PlannedScene, changes: Partial<Details>) => corrections.describe(scene, changes),
  };
}

export type Plan = ReturnType<typeof usePlan>;
