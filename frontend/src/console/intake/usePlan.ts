import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, bodyOf, inProject } from "@/api/client";
import type { components } from "@/api/schema";
import type { Project } from "@/api/types";
import { Store, useStore } from "@/state/Store";
import { useKept } from "../uploads/useKept";

type Schemas = components["schemas"];

export type PlannedDate = Schemas["PlannedDate"];

/** What the admin has said of a scene, and what the server said against it. */
export interface Details {
  name: string;
  site?: string | null;
  acquired_at?: string;
  heldOut?: boolean;
  /** By the date's path. */
  bands?: Record<string, number[] | undefined>;
  refusal?: string | null;
}

export interface PlannedScene extends Details {
  id: string;
  dates: PlannedDate[];
  paired_by?: Schemas["PlannedScene"]["paired_by"];
  /** Whether the headers alone rule it out. */
  impossible: boolean;
}

interface Choices {
  crs: string;
  joined: string[][];
  parted: string[][];
  swapped: string[][];
  details: Record<string, Partial<Details>>;
}

const pathsOf = (dates: PlannedDate[]) => dates.map(({ path }) => path);
const idOf = (paths: string[]) => JSON.stringify(paths.toSorted());
const without = (pairs: string[][], id: string) => pairs.filter((pair) => idOf(pair) !== id);

export function filesOf(dates: PlannedDate[]): string[] {
  return dates.flatMap(({ parts, pan, sidecars }) => [...parts, ...pan, ...sidecars]);
}

/** What was paired, parted or said by hand. It stays so as more files arrive. */
class Corrections extends Store<Choices> {
  setCrs = (crs: string): void => this.update({ crs });

  join = (dates: PlannedDate[]): void => this.update({ joined: [...this.state.joined, pathsOf(dates)] });

  part = ({ id, dates }: PlannedScene): void => {
    const { joined, parted } = this.state;
    this.update({ joined: without(joined, id), parted: [...parted, pathsOf(dates)] });
  };

  swap = ({ id, dates }: PlannedScene): void => {
    const { swapped } = this.state;
    const others = without(swapped, id);
    this.update({ swapped: others.length < swapped.length ? others : [...swapped, pathsOf(dates)] });
  };

  describe = ({ id }: PlannedScene, changes: Partial<Details>): void => {
    const { details } = this.state;
    this.update({ details: { ...details, [id]: { ...details[id], ...changes } } });
  };

  /** Other files may come by the same names. */
  forget = (paths: string[]): void => {
    const stays = (pair: string[]) => !pair.some((path) => paths.includes(path));
    const { joined, parted, swapped, details } = this.state;
    this.update({
      joined: joined.filter(stays),
      parted: parted.filter(stays),
      swapped: swapped.filter(stays),
      details: Object.fromEntries(Object.entries(details).filter(([id]) => stays(JSON.parse(id)))),
    });
  };
}

/** Files that were chosen one by one from different folders can share a name. */
function byDistinctPath(arrived: { id: number; path: string }[]): Map<string, number> {
  const uploads = new Map<string, number>();
  for (const { id, path } of arrived) {
    let copy = 1;
    const numbered = () => (copy === 1 ? path : `(${copy})/${path}`);
    while (uploads.has(numbered())) copy += 1;
    uploads.set(numbered(), id);
  }
  return uploads;
}

/** The scenes that the server would make of some uploads, any that were refused first. */
export function usePlan(
  project: Project,
  arrived: { id: number; path: string }[],
  { paused }: { paused: boolean },
) {
  const corrections = useKept(
    project,
    "plan",
    () => new Corrections({ crs: "", joined: [], parted: [], swapped: [], details: {} }),
  );
  const { crs, details, ...pairs } = useStore(corrections);
  const uploads = byDistinctPath(arrived);
  const body = {
    files: [...uploads].map(([path, upload]) => ({ path, upload })),
    crs: crs || null,
    corrections: pairs,
  };
  const query = useQuery({
    queryKey: ["plan", project.id, body],
    queryFn: () => bodyOf(api.POST("/api/v1/projects/{project_id}/plan", { ...inProject(project.id), body })),
    enabled: !paused && arrived.length > 0,
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
  });
  const present = (dates: PlannedDate[]) => filesOf(dates).every((path) => uploads.has(path));
  const scenes = (query.data?.scenes ?? [])
    .filter(({ dates }) => present(dates))
    .map((scene): PlannedScene => {
      const id = idOf(pathsOf(scene.dates));
      const refusal = details[id]?.refusal ?? scene.refusal;
      return { ...scene, ...details[id], id, refusal, impossible: Boolean(scene.refusal) };
    })
    .toSorted((one, other) => Number(!one.refusal) - Number(!other.refusal));
  const idsOf = (paths: string[]) => paths.flatMap((path) => uploads.get(path) ?? []);

  return {
    ...corrections,
    scenes,
    unpaired: (query.data?.unpaired ?? []).filter((date) => present([date])),
    leftOut: (query.data?.left_out ?? []).filter(({ path }) => uploads.has(path)),
    crs,
    current: arrived.length === 0 || (query.isSuccess && !query.isPlaceholderData),
    error: query.error,
    idsOf,
    uploadsOf: ({ dates, bands }: PlannedScene): Schemas["DateIn"][] =>
      dates.map(({ path, parts, pan, sidecars, crs }) => ({
        parts: idsOf(parts),
        pan: idsOf(pan),
        sidecars: idsOf(sidecars),
        crs,
        bands: bands?.[path],
      })),
  };
}

export type Plan = ReturnType<typeof usePlan>;
