import type { components } from "@/api/schema";

export type AreaKind = components["schemas"]["AreaOut"]["kind"];

export const AREA_KINDS: Record<AreaKind, string> = { interest: "Area of interest", exclusion: "Exclusion" };

export const WHAT_AREAS_DO =
  "Once there is an area of interest, only tiles that reach into one are offered, scanned and predicted. Exclusions are left out. No label is lost either way.";
