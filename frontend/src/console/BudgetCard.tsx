import { Divider, NumberInput, Progress } from "@mantine/core";
import { api, inProject } from "@/api/client";
import type { Budget, Project } from "@/api/types";
import { counted } from "@/shell/wording";
import { Aside, Card, Figures } from "./Card";
import { ChangeDialog } from "./ChangeDialog";

interface Props {
  project: Project;
  budget: Budget;
}

export function BudgetCard({ project, budget }: Props) {
  const { total, batch, target_f1, spent, leased, remaining, over } = budget;
  const share = (count: number) => (100 * count) / Math.max(total, spent + leased, 1);
  return (
    <Card title="Budget" action={<BudgetDialog project={project} budget={budget} />}>
      <Figures counts={{ Spent: spent, Leased: leased, Remaining: remaining, Over: over }} />
      <Progress.Root aria-hidden>
        <Progress.Section value={share(spent - over)} />
        <Progress.Section value={share(over)} color="orange" />
        <Progress.Section value={share(leased)} color="ocean.3" />
      </Progress.Root>
      <Aside>
        {counted(total, "tile")} in rounds of {batch.toLocaleString()}
        {target_f1 !== null && `, or until F1 reaches ${target_f1}`}.
      </Aside>
      <Divider label="These spend nothing" labelPosition="left" />
      <Figures
        size="md"
        counts={{
          Skips: budget.skips,
          Corrections: budget.corrections,
          Imports: budget.imports,
          Evaluation: budget.evaluation,
          Conflicts: budget.conflicts,
        }}
      />
    </Card>
  );
}

function BudgetDialog({ project, budget }: Props) {
  const count = { required: true, withAsterisk: false, allowDecimal: false, allowNegative: false };
  return (
    <ChangeDialog
      project={project}
      opener="Change budget"
      title="Budget"
      confirm="Save"
      request={(field) =>
        api.PUT("/api/v1/projects/{project_id}/budget", {
          ...inProject(project.id),
          body: {
            total: Number(field("total")),
            batch: Number(field("batch")),
            target_f1: field("target") ? Number(field("target")) : null,
          },
        })
      }
    >
      <NumberInput
        {...count}
        name="total"
        label="Total"
        description="How many pool tiles may be handed out in all."
        defaultValue={budget.total}
        data-autofocus
      />
      <NumberInput
        {...count}
        name="batch"
        label="Batch"
        description="How many labels make a round."
        min={1}
        defaultValue={budget.batch}
      />
      <NumberInput
        name="target"
        label="Target F1"
        description="Labelling stops once the live model reaches it."
        placeholder="None"
        allowNegative={false}
        clampBehavior="none"
        max={1}
        step={0.05}
        decimalScale={3}
        defaultValue={budget.target_f1 ?? ""}
      />
    </ChangeDialog>
  );
}
