import { Columns2, Shapes } from "lucide-react";
import type { Project } from "@/api/types";

export function describeKind({ kind, classes, tile_size }: Project) {
  const tiles = `${tile_size} px tiles`;
  return kind === "objects"
    ? { Icon: Shapes, summary: `Objects: ${classes.join(", ")} · ${tiles}` }
    : { Icon: Columns2, summary: `Change between two dates · ${tiles}` };
}
