import { Anchor, Button, Container, Group, Menu, Paper } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { BookOpen, ChevronDown, LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api, bodyOf } from "@/api/client";
import { SaveState } from "@/outbox/SaveState";
import { setUser, useUser } from "@/session/session";
import { Failure } from "./Failure";
import { Logo } from "./Logo";
import { ThemeToggle } from "./ThemeToggle";

const PAGE_WIDTH = 1200;

/** The frame of every signed-in page but the workbench. */
export function Shell({ title, children }: { title: string; children: ReactNode }) {
  const user = useUser();
  const signOut = useMutation({
    mutationFn: () => bodyOf(api.DELETE("/api/v1/session")),
    onSuccess: () => setUser(null),
  });
  return (
    <>
      <title>{`${title} · Tilewise`}</title>
      <Paper component="header" radius={0} shadow="0 1px 0 var(--mantine-color-default-border)">
        <Container size={PAGE_WIDTH}>
          <Group h={48} gap="xs">
            <Anchor component={Link} href="/" underline="never" mr="auto">
              <Logo />
            </Anchor>
            <SaveState hideWhenSaved />
            <ThemeToggle />
            <Menu position="bottom-end">
              <Menu.Target>
                <Button
                  variant="subtle"
                  color="gray"
                  size="compact-sm"
                  h={34}
                  rightSection={<ChevronDown size={14} />}
                >
                  {user.name}
                </Button>
              </Menu.Target>
              <Menu.Dropdown>
                <Menu.Item component="a" href="/docs" leftSection={<BookOpen size={16} />}>
                  API reference
                </Menu.Item>
                <Menu.Item leftSection={<LogOut size={16} />} onClick={() => signOut.mutate()}>
                  Sign out
                </Menu.Item>
              </Menu.Dropdown>
            </Menu>
          </Group>
        </Container>
      </Paper>
      <Container component="main" size={PAGE_WIDTH} py="lg">
        <Failure error={signOut.error} />
        {children}
      </Container>
    </>
  );
}
