import { Group, Paper, type PaperProps, Stack, Text, type TextProps, Title } from "@mantine/core";
import type { ReactNode } from "react";

interface Props extends PaperProps {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function Card({ title, actions, children, ...paper }: Props) {
  return (
    <Paper component="section" withBorder p="md" miw={0} aria-label={title} {...paper}>
      <Stack gap="sm" h="100%">
        <Group gap="xs" mih={30}>
          <Title order={2} fz="md" mr="auto">
            {title}
          </Title>
          {actions}
        </Group>
        {children}
      </Stack>
    </Paper>
  );
}

/** Named values, side by side. */
export function Figures({ of, size = "xl" }: { of: Record<string, ReactNode>; size?: "md" | "xl" }) {
  return (
    <Group component="dl" m={0} gap="xs" justify="space-between" align="flex-start">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <Text component="dt" size="xs" c="dimmed">
            {name}
          </Text>
          <Text component="dd" size={size} fw={600}>
            {typeof value === "number" ? value.toLocaleString() : value}
          </Text>
        </div>
      ))}
    </Group>
  );
}

export function Aside(props: TextProps & { children: ReactNode }) {
  return <Text size="sm" c="dimmed" {...props} />;
}

/** Stands where a list or a chart will be. */
export function Empty({ children }: { children: ReactNode }) {
  return (
    <Aside ta="center" m="auto" py="xl" maw={420}>
      {children}
    </Aside>
  );
}
