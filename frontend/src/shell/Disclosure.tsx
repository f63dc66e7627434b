import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** The browser's own, so fields inside it stay in their form while it is shut. */
export function Disclosure({
  summary,
  open,
  children,
}: {
  summary: string;
  open?: boolean;
  children: ReactNode;
}) {
  return (
    <details open={open}>
      <Text component="summary" size="sm" c="dimmed" w="fit-content" style={{ cursor: "pointer" }}>
        {summary}
      </Text>
      <Stack mt="xs">{children}</Stack>
    </details>
  );
}
