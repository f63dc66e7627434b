import type { Project } from "@/api/types";
import { BenchFrame } from "../frame/BenchFrame";
import type { Action } from "../keys/actions";
import { useBench } from "../useBench";

const FRAMING = { panes: ["Before", "After"], margin: 0.2 };

export function ChangeBench({ project }: { project: Project }) {
  const bench = useBench(project, FRAMING);
  const answers: Action[] = [
    { label: "Changed", keys: ["C"], run: () => bench.answer({ answer: "changed", edits: [] }) },
    { label: "Unchanged", keys: ["U"], run: () => bench.answer({ answer: "unchanged", edits: [] }) },
  ];
  return <BenchFrame bench={bench} answers={answers} />;
}
