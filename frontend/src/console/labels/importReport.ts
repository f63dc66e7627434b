import type { Job } from "@/api/types";

export interface Category {
  name: string;
  count: number;
  class_name: string | null;
}

/** What an import job's result holds. */
export interface ImportReport {
  formats: string[];
  scenes: number;
  labels: number;
  objects: number;
  boxes: number;
  removed: number;
  unfinished: number;
  taken_back: number;
  left_out: number;
  matched: { name: string; labels: number; objects: number }[];
  categories: Category[];
  problems: { cause: string; count: number; names: string[] }[];
  notes: string[];
}

export function reportOf(job: Job | undefined): ImportReport | undefined {
  return job?.kind === "import" && job.result ? (job.result as unknown as ImportReport) : undefined;
}
