import { Button, Center, Paper, PasswordInput, Stack, TextInput, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { User } from "@/api/types";
import { Aside } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { type Fields, Form } from "@/shell/Form";
import { Logo } from "@/shell/Logo";
import { NewPassword } from "./NewPassword";
import { setUser } from "./session";

interface Props {
  title: string;
  children: ReactNode;
  action: string;
  passwordUse: "current-password" | "new-password";
  submit(credentials: { name: string; password: string }): Promise<User>;
}

export function CredentialsForm({ title, children, action, passwordUse, submit }: Props) {
  const attempt = useMutation({
    mutationFn: (fields: Fields) => submit({ name: fields.text("name"), password: fields.text("password") }),
    onSuccess: setUser,
  });
  return (
    <Center component="main" mih="100dvh" p="md">
      <title>{`${title} · Tilewise`}</title>
      <Stack w={380} gap="lg">
        <Center>
          <Logo />
        </Center>
        <Paper withBorder p="xl">
          <Form onSubmit={attempt.mutate}>
            <div>
              <Title order={1} size="h3" mb={4}>
                {title}
              </Title>
              <Aside>{children}</Aside>
            </div>
            <TextInput name="name" label="Name" autoComplete="username" autoFocus required />
            {passwordUse === "new-password" ? (
              <NewPassword />
            ) : (
              <PasswordInput name="password" label="Password" autoComplete={passwordUse} required />
            )}
            <Failure error={attempt.error} />
            <Button type="submit" loading={attempt.isPending}>
              {action}
            </Button>
          </Form>
        </Paper>
      </Stack>
    </Center>
  );
}
