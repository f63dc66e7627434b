import type { ComponentType } from "react";
import type { Project } from "@/api/types";
import { ChangeBench } from "./change/ChangeBench";
import { ObjectsBench } from "./outlines/ObjectsBench";

const BENCHES: Record<Project["kind"], ComponentType<{ project: Project }>> = {
  objects: ObjectsBench,
  change: ChangeBench,
};

export default function WorkbenchPage({ project }: { project: Project }) {
  const KindOfBench = BENCHES[project.kind];
  return <KindOfBench project={project} />;
}
