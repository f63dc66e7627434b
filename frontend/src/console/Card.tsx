import { Group, Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

export function Card({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}) {
  return (
    <Paper component="section" withBorder p="md" aria-label={title}>
      <Stack gap="sm">
        <Group justify="space-between" mih={26} wrap="nowrap">
          <Title order={2} size="md">
            {title}
          </Title>
          {action}
        </Group>
        {children}
      </Stack>
    </Paper>
  );
}

/** Named counts, side by side. */
export function Figures({ counts, size = "xl" }: { counts: Record<string, number>; size?: "md" | "xl" }) {
  return (
    <Group component="dl" m={0} gap="xs" justify="space-between">
      {Object.entries(counts).map(([name, count]) => (
        <div key={name}>
          <Text component="dt" size="xs" c="dimmed">
            {name}
          </Text>
          <Text component="dd" size={size} fw={600}>
            {count.toLocaleString()}
          </Text>
        </div>
      ))}
    </Group>
  );
}

export function Aside({ children }: { children: ReactNode }) {
  return (
    <Text size="sm" c="dimmed">
      {children}
    </Text>
  );
}
