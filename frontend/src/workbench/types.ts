/** The generated schemas that only the workbench uses. */
import type { components } from "@/api/schema";

type Schemas = components["schemas"];

export type Edit = Schemas["EditIn"];
export type Lease = Schemas["LeaseOut"];
export type Origin = NonNullable<Edit["origin"]>;
export type Predictions = Schemas["PredictionsOut"];
export type Prompt = Schemas["PromptIn"];
export type Proposal = Schemas["ProposalOut"];
export type SceneMap = Schemas["SceneMap"];
export type SceneView = Schemas["SceneView"];
export type TileView = Schemas["TileView"];

export type Box = Record<"x" | "y" | "width" | "height", number>;

/** What the analyst says of a tile, apart from any outlines. */
export type Verdict = Pick<Schemas["LabelIn"], "answer" | "skip_reason">;

export function isLease(view: TileView): view is Lease {
  return "expires_at" in view;
}
