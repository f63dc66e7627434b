import { Stack, Text } from "@mantine/core";
import type { Job } from "@/api/types";
import { Disclosure } from "@/shell/Disclosure";
import { counted } from "@/shell/wording";
import { type ImportReport, reportOf } from "./importReport";

function describe({ cause, count, names }: ImportReport["problems"][number]): string {
  if (count === 1 && names.every((name) => cause.includes(name))) return cause;
  const more = count > names.length ? ` and ${(count - names.length).toLocaleString()} more` : "";
  return `${names.join(", ")}${more}: ${cause}`;
}

/** What an import left out, and why. */
export function ImportProblems({ job, open }: { job: Job; open?: boolean }) {
  const { problems = [], categories = [], notes = [] } = reportOf(job) ?? {};
  const lines = new Set([
    ...problems.map(describe),
    ...categories
      .filter(({ count, class_name }) => count > 0 && !class_name)
      .map(({ name, count }) => `${name}: ${counted(count, "annotation")} of a category with no class.`),
    ...notes,
  ]);
  if (lines.size === 0) return null;
  return (
    <Disclosure summary="What is left out, and notes" open={open}>
      <Stack gap={4} mah={240} style={{ overflowY: "auto" }} tabIndex={0} role="group" aria-label="Left out">
        {[...lines].map((line) => (
          <Text key={line} size="sm">
            {line}
          </Text>
        ))}
      </Stack>
    </Disclosure>
  );
}
