import { useEffect, useRef, useState } from "react";
import { describeFailure } from "@/api/ApiError";
import { api, bodyOf } from "@/api/client";
import type { Prompt } from "../types";
import type { Bench } from "../useBench";
import type { OutlineEditor } from "./OutlineEditor";
import type { ToolSettings } from "./tools";

/** A worker stays warm unless it restarts, so it need not be told at every tile. */
const WARM_MS = 60_000;

/** Click or box to outline. Nothing else waits for it, so drawing goes on whatever the server says. */
export function useAssist(
  { project, shown: [view], notify }: Bench,
  editor: OutlineEditor,
  { tool, className }: ToolSettings,
) {
  const [pending, setPending] = useState<{ prompt: Prompt; editor: OutlineEditor }[]>([]);
  const tileToWarm = tool === "assist" ? view?.tile.id : undefined;
  const warmedAt = useRef(0);
  useEffect(() => {
    if (tileToWarm === undefined || Date.now() - warmedAt.current < WARM_MS) return;
    warmedAt.current = Date.now();
    // Only a head start: the first click says so if something is wrong.
    api
      .POST("/api/v1/projects/{project_id}/outliner/warm", { params: { path: { project_id: project.id } } })
      .catch(() => {});
  }, [project.id, tileToWarm]);

  /** Resolves to whether the server answered. */
  async function ask(prompt: Prompt, partOf?: string): Promise<boolean> {
    if (!view) return false;
    setPending((earlier) => [...earlier, { prompt, editor }]);
    const params = { path: { project_id: project.id, scene_id: view.scene.id } };
    try {
      const { outline } = await bodyOf(
        api.POST("/api/v1/projects/{project_id}/scenes/{scene_id}/outline", { params, body: prompt }),
      );
      if (outline) editor.assist(outline, className, partOf);
      else notify("Nothing was found there. Drag a box round the object, or draw it with P or B.");
      return true;
    } catch (error) {
      notify(`${describeFailure(error)} Press P for the polygon, or B for the brush.`);
      return false;
    } finally {
      setPending((earlier) => earlier.filter((other) => other.prompt !== prompt));
    }
  }

  return { ask, asked: pending.filter((one) => one.editor === editor).map(({ prompt }) => prompt) };
}
