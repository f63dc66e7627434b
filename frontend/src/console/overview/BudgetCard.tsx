import { Divider, Progress } from "@mantine/core";
import { api, inProject } from "@/api/client";
import { hasRole } from "@/projects/roles";
import { Aside, Card, Figures } from "@/shell/Card";
import { FormDialog } from "@/shell/FormDialog";
import { counted } from "@/shell/wording";
import type { Standing } from "../pages";
import { BudgetFields, budgetIn } from "./BudgetFields";

export function BudgetCard({ project, status: { budget } }: Standing) {
  const { total, batch, target_f1, spent, leased, remaining, over } = budget;
  const share = (count: number) => (100 * count) / Math.max(total, spent + leased, 1);
  const free = Object.entries({
    Evaluation: budget.evaluation,
    Imports: budget.imports,
    Suggestions: budget.suggestions,
    Skips: budget.skips,
    Corrections: budget.corrections,
    Conflicts: budget.conflicts,
    Reviews: budget.reviews,
    "Second opinions": budget.second_opinions,
  }).filter(([, count]) => count > 0);
  const change = hasRole(project, "admin") && (
    <FormDialog
      opener="Change budget"
      title="Budget"
      confirm="Save"
      request={(fields) =>
        api.PUT("/api/v1/projects/{project_id}/budget", { ...inProject(project.id), body: budgetIn(fields) })
      }
    >
      <BudgetFields budget={budget} />
      <Aside>
        The model trains after each round. Labelling stops when the budget is spent or the live model reaches
        the target, and resumes when you raise it.
      </Aside>
    </FormDialog>
  );
  return (
    <Card title="Budget" actions={change}>
      <Figures
        of={{ Spent: spent, Leased: leased, ...(over > 0 ? { Over: over } : { Remaining: remaining }) }}
      />
      <Progress.Root aria-hidden>
        <Progress.Section value={share(spent - over)} />
        <Progress.Section value={share(over)} color="orange" />
        <Progress.Section value={share(leased)} color="ocean.3" />
      </Progress.Root>
      <Aside>
        {counted(total, "tile")} in rounds of {batch.toLocaleString()}
        {target_f1 !== null && `, or until F1 reaches ${target_f1}`}.
      </Aside>
      {free.length > 0 && (
        <>
          <Divider label="Labels that spend nothing" labelPosition="left" />
          <Figures size="md" of={Object.fromEntries(free)} />
        </>
      )}
    </Card>
  );
}
