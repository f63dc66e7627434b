import { Box, Group, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import type { ActionGroup } from "./actions";
import { KeyCap } from "./KeyCap";

export function KeyList({ groups }: { groups: ActionGroup[] }) {
  return (
    <Box style={{ columnWidth: 250, columnGap: 32 }}>
      {groups.map(({ title, actions, gestures = [] }) => (
        <Box key={title} pb="md" style={{ breakInside: "avoid" }}>
          <Title order={3} size="sm" mb={4}>
            {title}
          </Title>
          {actions.map(({ label, keys }) => (
            <Row key={keys[0]} label={label}>
              {keys.map((key) => (
                <KeyCap key={key} name={key} />
              ))}
            </Row>
          ))}
          {gestures.map(([gesture, effect]) => (
            <Row key={gesture} label={effect}>
              <Text size="xs" c="dimmed" ta="right">
                {gesture}
              </Text>
            </Row>
          ))}
        </Box>
      ))}
    </Box>
  );
}

function Row({ label, children }: { label: string; children: ReactNode }) {
  return (
    <Group gap={4} py={2} wrap="nowrap">
      <Text size="sm" mr="auto">
        {label}
      </Text>
      {children}
    </Group>
  );
}
