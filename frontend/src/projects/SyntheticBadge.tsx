import { Badge } from "@mantine/core";
import type { Project } from "@/api/types";

export function SyntheticBadge({ project }: { project: Project }) {
  if (!project.synthetic) return null;
  return (
    <Badge color="gray" flex="none" title="Generated imagery: its scores say nothing about real scenes.">
      Synthetic
    </Badge>
  );
}
