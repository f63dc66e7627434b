import type { Project } from "@/api/types";
import { useUser } from "@/session/session";

const kept = new Map<string, unknown>();

/** Outlives its page, so that looking at another, or signing in again, costs no upload. */
export function useKept<Value>(project: Project, purpose: string, create: () => Value): Value {
  const key = `${useUser().id} ${project.id} ${purpose}`;
  if (!kept.has(key)) kept.set(key, create());
  return kept.get(key) as Value;
}
