import { Autocomplete } from "@mantine/core";
import type { Project } from "@/api/types";
import type { Fields } from "@/shell/Form";
import { Options } from "@/shell/Options";

const STRATEGIES: Record<Project["strategy"], string> = {
  auto: "Auto: uncertain tiles that are unlike each other",
  "dropout-variance": "Dropout variance, among the pre-selection",
  "core-set": "Core-Set, among the pre-selection",
  "k-center": "Greedy k-center, among the pre-selection",
  bald: "BALD, over the whole pool",
  "random-preselected": "Random, among the pre-selection",
  random: "Random, over the whole pool",
};

const BUILT_IN_NETWORKS: Record<Project["kind"], string[]> = {
  objects: ["default", "goupilleau"],
  change: ["default", "small-cnn"],
};

export function LearningFields({ kind, strategy, network }: Pick<Project, "kind" | "strategy" | "network">) {
  return (
    <>
      <Options
        name="strategy"
        label="Strategy"
        description="How a round's tiles are chosen. Keep auto unless a simulation on your imagery favours another."
        of={STRATEGIES}
        defaultValue={strategy}
      />
      <Autocomplete
        name="network"
        label="Network"
        description="A built-in network, or the name of one that is installed on the workers."
        data={BUILT_IN_NETWORKS[kind]}
        filter={({ options }) => options}
        defaultValue={network}
        required
      />
    </>
  );
}

export function learningIn(fields: Fields) {
  return { strategy: fields.text("strategy") as Project["strategy"], network: fields.text("network") };
}
