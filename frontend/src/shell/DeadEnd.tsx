import { Button, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** Its ways out load the page afresh, which also mends a page left open across an upgrade. */
export function DeadEnd({ children }: { children: ReactNode }) {
  return (
    <Stack component="main" align="center" justify="center" mih="60dvh" p="md">
      <Text role="alert">{children}</Text>
      <Group>
        <Button variant="default" onClick={() => location.reload()}>
          Reload
        </Button>
        <Button component="a" href="/">
          Go to the projects
        </Button>
      </Group>
    </Stack>
  );
}
