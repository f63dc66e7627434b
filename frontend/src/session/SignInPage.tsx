import { useQuery } from "@tanstack/react-query";
import { api, bodyOf } from "@/api/client";
import { CredentialsForm } from "./CredentialsForm";
import { setupQuery } from "./SetupPage";

export function SignInPage() {
  const setup = useQuery(setupQuery);
  return (
    <CredentialsForm
      title="Sign in"
      action="Sign in"
      passwordUse="current-password"
      submit={(body) => bodyOf(api.POST("/api/v1/session", { body }))}
    >
      {setup.data?.needed
        ? "There are no users yet. Open the one-time link that the server printed when it started."
        : "Any work you have not sent is kept in this browser, and carries on once you sign in."}
    </CredentialsForm>
  );
}
