import { Columns2, Shapes } from "lucide-react";
import type { Project } from "@/api/types";

export const KINDS = {
  objects: {
    Icon: Shapes,
    name: "Objects",
    purpose: "Analysts outline things, such as aircraft.",
  },
  change: {
    Icon: Columns2,
    name: "Change",
    purpose: "Analysts say whether ground changed between two dates.",
  },
} satisfies Record<Project["kind"], unknown>;

export function describeProject({ kind, classes, tile_size }: Project): string {
  const subject = kind === "objects" ? `Objects: ${classes.join(", ")}` : "Change between two dates";
  return `${subject} · ${tile_size} px tiles`;
}
