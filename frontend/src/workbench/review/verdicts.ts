/** A reviewer answers with an analyst's keys. What the answer amounts to is the verdict. */
import type { Submission } from "@/outbox/Outbox";
import type { AnswerAction } from "../frame/BenchFrame";
import type { Answer } from "../queue/Desk";
import { caseOf, type TileView, type Verdict } from "../types";
import type { Bench } from "../useBench";

/** None unless the tile is under review. */
export function reviewFor(view: TileView, answer: Answer): Submission["review"] {
  const asked = caseOf(view);
  if (!asked) return undefined;
  const about = { rival: asked.rival?.id ?? null, comment: answer.comment ?? "" };
  const is = (other: Verdict | null) =>
    other?.answer === answer.answer &&
    other.skip_reason === (answer.skip_reason ?? null) &&
    !answer.edits?.length;
  if (answer.comment) return { ...about, verdict: "sent_back" };
  if (answer.takesRival) return { ...about, verdict: "taken" };
  if (is(view.label)) return { ...about, verdict: "accepted" };
  return { ...about, verdict: answer.answer !== "outlined" && is(asked.rival) ? "taken" : "corrected" };
}

export function acceptAction({ submit, shown: [view] }: Bench): AnswerAction {
  return {
    label: "Accept the label",
    keys: ["Enter"],
    usual: true,
    run: () => view?.label && submit([{ answer: view.label.answer, skip_reason: view.label.skip_reason }]),
  };
}
