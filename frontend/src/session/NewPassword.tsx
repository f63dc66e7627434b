import { PasswordInput } from "@mantine/core";

const SHORTEST = 10;

export function NewPassword() {
  return (
    <PasswordInput
      name="password"
      label="Password"
      description={`At least ${SHORTEST} characters.`}
      autoComplete="new-password"
      minLength={SHORTEST}
      required
    />
  );
}
