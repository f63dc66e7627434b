import { Stack, Text } from "@mantine/core";
import type { Job } from "@/api/types";
import { Disclosure } from "@/shell/Disclosure";
import { counted } from "@/shell/wording";

interface ImportResult {
  problems?: { name: string; cause: string }[];
  ignored_categories?: Record<string, number>;
}

/** What an import left out, and why. */
export function ImportProblems({ job, open }: { job: Job; open?: boolean }) {
  const { problems = [], ignored_categories = {} } = (job.result ?? {}) as ImportResult;
  const lines = new Set([
    ...problems.map(({ name, cause }) => (cause.includes(name) ? cause : `${name}: ${cause}`)),
    ...Object.entries(ignored_categories).map(
      ([name, count]) => `${name}: ${counted(count, "annotation")} of a category with no class.`,
    ),
  ]);
  if (lines.size === 0) return null;
  return (
    <Disclosure summary="What was left out" open={open}>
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
