import { Button, Center, Paper, PasswordInput, Stack, Text, TextInput, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { User } from "@/api/types";
import { Failure } from "@/shell/Failure";
import { Logo } from "@/shell/Logo";
import { setUser } from "./session";

interface Props {
  title: string;
  children: ReactNode;
  action: string;
  passwordUse: "current-password" | "new-password";
  submit(credentials: { name: string; password: string }): Promise<User>;
}

export function CredentialsForm({ title, children, action, passwordUse, submit }: Props) {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const attempt = useMutation({ mutationFn: () => submit({ name, password }), onSuccess: setUser });
  return (
    <Center component="main" mih="100dvh" p="md">
      <title>{`${title} · Tilewise`}</title>
      <Stack w={380} gap="lg">
        <Center>
          <Logo />
        </Center>
        <Paper withBorder p="xl">
          <form
            onSubmit={(event) => {
              event.preventDefault();
              attempt.mutate();
            }}
          >
            <Stack>
              <div>
                <Title order={1} size="h3" mb={4}>
                  {title}
                </Title>
                <Text size="sm" c="dimmed">
                  {children}
                </Text>
              </div>
              <TextInput
                label="Name"
                autoComplete="username"
                autoFocus
                required
                withAsterisk={false}
                value={name}
                onChange={(event) => setName(event.target.value)}
              />
              <PasswordInput
                label="Password"
                autoComplete={passwordUse}
                required
                withAsterisk={false}
                value={password}
                onChange={(event) => setPassword(event.target.value)}
              />
              <Failure error={attempt.error} />
              <Button type="submit" loading={attempt.isPending}>
                {action}
              </Button>
            </Stack>
          </form>
        </Paper>
      </Stack>
    </Center>
  );
}
