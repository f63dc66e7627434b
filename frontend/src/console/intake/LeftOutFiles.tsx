import { Button, Text } from "@mantine/core";
import { useSlices } from "@/api/usePages";
import { Card } from "@/shell/Card";
import { IN_HEADING } from "@/shell/FormDialog";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { counted } from "@/shell/wording";
import type { Plan } from "./usePlan";

const PAGE = 8;

export function LeftOutFiles({ plan, remove }: { plan: Plan; remove(paths: string[]): void }) {
  const entries = plan.leftOut
    .map((entry, id) => ({ ...entry, id }))
    .toSorted((one, other) => Number(other.failed) - Number(one.failed));
  const pages = useSlices(entries, PAGE);
  const paths = [...new Set(entries.map(({ path }) => path))];
  return (
    <Card
      title={`${counted(paths.length, "file")} left out`}
      actions={
        <Button {...IN_HEADING} onClick={() => remove(paths)}>
          Dismiss all
        </Button>
      }
    >
      <Paged pages={pages} empty={null}>
        {(items) => (
          <Rows
            items={items}
            columns={{
              file: ({ path }) => path,
              why: ({ reason, failed }) => (
                <Text size="sm" c={failed ? "red" : "dimmed"} style={{ overflowWrap: "anywhere" }}>
                  {reason}
                </Text>
              ),
            }}
          />
        )}
      </Paged>
    </Card>
  );
}
