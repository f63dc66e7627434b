import { Anchor, Container, Group, Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { SaveState } from "@/outbox/SaveState";
import { Logo } from "./Logo";
import { ThemeToggle } from "./ThemeToggle";
import { UserMenu } from "./UserMenu";

const PAGE_WIDTH = 1240;

interface Props {
  title: string;
  /** Follows the title. */
  badge?: ReactNode;
  tabs?: ReactNode;
  /** For a page with no more than a form or a short list. */
  narrow?: boolean;
  children: ReactNode;
}

/** The frame of every signed-in page but the workbench. */
export function Shell({ title, badge, tabs, narrow, children }: Props) {
  return (
    <>
      <title>{`${title} · Tilewise`}</title>
      <Paper component="header" radius={0} shadow="0 1px 0 var(--hairline)">
        <Container size={PAGE_WIDTH}>
          <Group h={52} gap="sm" wrap="nowrap">
            <Anchor component={Link} href="/" underline="never" flex="none">
              <Logo />
            </Anchor>
            <Text c="dimmed" aria-hidden>
              /
            </Text>
            <Title order={1} fz="md" miw={0}>
              <Text span inherit truncate display="block">
                {title}
              </Text>
            </Title>
            {badge}
            <Group gap="xs" ml="auto" wrap="nowrap" flex="none">
              <SaveState hideWhenSaved />
              <ThemeToggle />
              <UserMenu />
            </Group>
          </Group>
          {tabs}
        </Container>
      </Paper>
      <Container component="main" size={narrow ? 760 : PAGE_WIDTH} py="md">
        <Stack>{children}</Stack>
      </Container>
    </>
  );
}
