import type { ComponentType } from "react";
import { useRoute } from "wouter";
import type { Project } from "@/api/types";
import { hasRole } from "@/projects/roles";
import { DeadEnd } from "@/shell/DeadEnd";
import { useVisitInAddress } from "./addresses";
import { ChangeBench } from "./change/ChangeBench";
import { ObjectsBench } from "./outlines/ObjectsBench";
import { SceneBrowser } from "./scenes/SceneBrowser";
import { SceneMapPage } from "./scenes/SceneMapPage";
import type { BenchProps } from "./useBench";

const BENCHES: Record<Project["kind"], ComponentType<BenchProps>> = {
  objects: ObjectsBench,
  change: ChangeBench,
};

export default function WorkbenchPage({ project }: { project: Project }) {
  const [atQueue] = useRoute("/projects/:id/label");
  const [atReview] = useRoute("/projects/:id/label/review");
  const [atScenes, params] = useRoute("/projects/:id/label/scenes/:sceneId?");
  const visit = useVisitInAddress();
  const sceneId = Number(params?.sceneId);

  // The queue and a visit share one bench, which keeps its leases while the analyst goes back.
  const KindOfBench = BENCHES[project.kind];
  if (atQueue || visit) return <KindOfBench project={project} visit={visit} />;
  if (atReview && hasRole(project, "reviewer"))
    return <KindOfBench key="review" project={project} visit={undefined} reviewing />;
  if (sceneId) return <SceneMapPage key={sceneId} project={project} sceneId={sceneId} />;
  if (atScenes) return <SceneBrowser project={project} />;
  return <DeadEnd>There is no page for you at this address.</DeadEnd>;
}
