/** The requests that turn a plan into a running project. Each can be made again after a failure. */
import { describeFailure, isRefusal } from "@/api/ApiError";
import { api, bodyOf, inProject } from "@/api/client";
import type { components } from "@/api/schema";
import type { Project, Status } from "@/api/types";
import { counted } from "@/shell/wording";
import { holdOut, queueSample } from "../scenes/EvaluationCard";
import type { evaluationIn } from "./EvaluationFields";
import type { PlannedScene } from "./usePlan";

const POLL_MS = 500;

/** Resolves to why the scene was not added, if it was not. */
export async function addScene(
  project: Project,
  scene: PlannedScene,
  files: Pick<components["schemas"]["SceneIn"], "uploads" | "keep">,
): Promise<string | undefined> {
  const { name, site, acquired_at, heldOut } = scene;
  const reply = api.POST("/api/v1/projects/{project_id}/scenes", {
    ...inProject(project.id),
    body: {
      ...files,
      name,
      site,
      acquired_at,
      role: heldOut ? "evaluation" : "pool",
    },
  });
  try {
    const stored = await bodyOf(reply);
    if ((await reply).response.status === 200) return `The project has this already, as ${stored.name}.`;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return describeFailure(error);
  }
}

/** Ground is chosen among ingested scenes, so this waits for them. */
export async function prepareEvaluation(
  project: Project,
  { percent, sample }: ReturnType<typeof evaluationIn>,
  report: (stage: string) => void,
): Promise<void> {
  const { tiles } = await ingested(project, report);
  const holding = percent !== null && tiles.pool > 0 && tiles.evaluation === 0;
  if (holding) await bodyOf(holdOut(project, percent));
  if (sample !== null && (holding || tiles.evaluation > 0)) await bodyOf(queueSample(project, sample));
}

async function ingested(project: Project, report: (stage: string) => void): Promise<Status> {
  for (;;) {
    const status = await bodyOf(api.GET("/api/v1/projects/{project_id}/status", inProject(project.id)));
    if (status.scenes.ingesting === 0) return status;
    report(
      `Ingesting ${counted(status.scenes.ingesting, "scene")}. Keep this tab open: evaluation is set up next.`,
    );
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
