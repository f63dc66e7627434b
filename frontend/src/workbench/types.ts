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
export type Verdict = Pick<Schemas["LabelIn"], "answer" | "skip_reason"> & {
  /** In a review: sends the label back with this. */
  comment?: string;
  /** In a review: the other answer is taken, outlines and all. */
  takesRival?: boolean;
};

export function isLease(view: TileView): view is Lease {
  return "expires_at" in view;
}

/** A second opinion, which sees no outlines but its own and changes none. */
export function isBlind(view: TileView): boolean {
  return isLease(view) && view.purpose === "second_opinion";
}

export function caseOf(view: TileView | undefined): Lease["case"] {
  return view && isLease(view) ? view.case : undefined;
}
