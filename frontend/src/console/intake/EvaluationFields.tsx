import { Group, NumberInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Project } from "@/api/types";
import { type Fields, WHOLE_NUMBER } from "@/shell/Form";
import { Options } from "@/shell/Options";
import { counted } from "@/shell/wording";
import { USUAL_PERCENT, USUAL_SAMPLE } from "../scenes/EvaluationCard";

export function EvaluationFields({ project, ticked }: { project: Project; ticked: number }) {
  const [chosen, setChosen] = useState("share");
  const [labels, setLabels] = useState("sample");
  const ground = ticked > 0 ? "ticked" : chosen;
  return (
    <>
      <Line>
        {ground === "ticked" ? (
          <Options
            key="ticked"
            label="Evaluation ground"
            flex={1}
            of={{ ticked: `The ${counted(ticked, "scene")} ticked` }}
          />
        ) : (
          <Options
            label="Evaluation ground"
            flex={1}
            of={{ share: "A share of the pool", none: "None for now" }}
            value={chosen}
            onChange={setChosen}
          />
        )}
        {ground === "share" && (
          <NumberInput
            {...WHOLE_NUMBER}
            name="percent"
            label="Percent"
            w={96}
            min={1}
            max={50}
            defaultValue={USUAL_PERCENT}
          />
        )}
      </Line>
      {ground !== "none" && (
        <Line>
          <Options
            name="labels"
            label="Evaluation labels"
            flex={1}
            of={{ sample: "Analysts label a sample", import: "I will import them" }}
            value={labels}
            onChange={setLabels}
          />
          {labels === "sample" && (
            <NumberInput
              {...WHOLE_NUMBER}
              name="sample"
              label="Sample"
              w={96}
              min={1}
              defaultValue={USUAL_SAMPLE[project.kind]}
            />
          )}
        </Line>
      )}
    </>
  );
}

export function evaluationIn(fields: Fields) {
  return {
    percent: fields.numberOrNull("percent"),
    sample: fields.numberOrNull("sample"),
    willImport: fields.text("labels") === "import",
  };
}

function Line({ children }: { children: ReactNode }) {
  return (
    <Group gap="xs" wrap="nowrap" align="flex-end">
      {children}
    </Group>
  );
}
