import { Group, Text } from "@mantine/core";
import logo from "./logo.svg";

export function Logo() {
  return (
    <Group gap={8} wrap="nowrap">
      <img src={logo} width={20} height={20} alt="" />
      <Text fw={650} c="var(--mantine-color-text)">
        Tilewise
      </Text>
    </Group>
  );
}
