import { queryOptions, useQuery } from "@tanstack/react-query";
import { Redirect } from "wouter";
import { api, bodyOf } from "@/api/client";
import { Loaded } from "@/shell/Loaded";
import { CredentialsForm } from "./CredentialsForm";

export const setupQuery = queryOptions({
  queryKey: ["setup"],
  queryFn: () => bodyOf(api.GET("/api/v1/setup")),
});

export function SetupPage() {
  // The token is in the fragment, which browsers keep out of requests and so out of logs.
  const token = location.hash.slice(1);
  return (
    <Loaded query={useQuery(setupQuery)}>
      {({ needed }) =>
        needed && token ? (
          <CredentialsForm
            title="Welcome"
            action="Create the admin"
            passwordUse="new-password"
            submit={(credentials) => bodyOf(api.POST("/api/v1/setup", { body: { ...credentials, token } }))}
          >
            Choose a name and a password for the admin. This link works once.
          </CredentialsForm>
        ) : (
          <Redirect to="/" replace />
        )
      }
    </Loaded>
  );
}
