import { Group, NumberInput } from "@mantine/core";
import type { Budget } from "@/api/types";
import { type Fields, WHOLE_NUMBER } from "@/shell/Form";

export function BudgetFields({ budget }: { budget: Budget }) {
  return (
    <Group grow gap="xs" wrap="nowrap" align="flex-end">
      <NumberInput
        {...WHOLE_NUMBER}
        name="total"
        label="Tiles in all"
        defaultValue={budget.total}
        data-autofocus
      />
      <NumberInput {...WHOLE_NUMBER} name="batch" label="Tiles a round" defaultValue={budget.batch} />
      <NumberInput
        name="target"
        label="Target F1"
        placeholder="None"
        title="It counts once the evaluation labels hold 20 positives."
        allowNegative={false}
        step={0.05}
        decimalScale={3}
        defaultValue={budget.target_f1 ?? ""}
      />
    </Group>
  );
}

export function budgetIn(fields: Fields) {
  return {
    total: fields.number("total"),
    batch: fields.number("batch"),
    target_f1: fields.numberOrNull("target"),
  };
}
