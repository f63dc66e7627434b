import { Button, Menu, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { BookOpen, ChevronDown, KeyRound, LogOut, ScrollText, Users } from "lucide-react";
import { Link } from "wouter";
import { api, bodyOf } from "@/api/client";
import { setUser, useUser } from "@/session/session";
import { Failure } from "./Failure";

export function UserMenu() {
  const user = useUser();
  const signOut = useMutation({
    mutationFn: () => bodyOf(api.DELETE("/api/v1/session")),
    onSuccess: () => setUser(null),
  });
  return (
    <Menu position="bottom-end" onClose={signOut.reset}>
      <Menu.Target>
        <Button variant="subtle" color="gray" px="xs" rightSection={<ChevronDown size={14} />}>
          <Text span inherit truncate maw={160}>
            {user.name}
          </Text>
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {user.is_admin && (
          <Menu.Item component={Link} href="/users" leftSection={<Users size={16} />}>
            Users
          </Menu.Item>
        )}
        {user.is_admin && (
          <Menu.Item component={Link} href="/audit" leftSection={<ScrollText size={16} />}>
            Audit log
          </Menu.Item>
        )}
        <Menu.Item component={Link} href="/tokens" leftSection={<KeyRound size={16} />}>
          API tokens
        </Menu.Item>
        <Menu.Item component="a" href="/docs" leftSection={<BookOpen size={16} />}>
          API reference
        </Menu.Item>
        <Menu.Divider />
        <Menu.Item
          closeMenuOnClick={false}
          leftSection={<LogOut size={16} />}
          onClick={() => signOut.mutate()}
        >
          Sign out
        </Menu.Item>
        <Failure error={signOut.error} />
      </Menu.Dropdown>
    </Menu>
  );
}
