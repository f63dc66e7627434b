import { queryOptions } from "@tanstack/react-query";
import { createContext, useContext } from "react";
import { api, bodyOf } from "@/api/client";
import { queryClient } from "@/api/queryClient";
import type { User } from "@/api/types";

export const sessionQuery = queryOptions({
  queryKey: ["session"],
  queryFn: async (): Promise<User | null> => (await bodyOf(api.GET("/api/v1/session"))) ?? null,
});

export const UserContext = createContext<User | null>(null);

export function useUser(): User {
  const user = useContext(UserContext);
  if (!user) throw new Error("useUser needs a signed-in user above it.");
  return user;
}

/** Also forgets what the previous user was shown. */
export function setUser(user: User | null): void {
  queryClient.setQueryData(sessionQuery.queryKey, user);
  queryClient.removeQueries({ predicate: (query) => query.queryKey[0] !== sessionQuery.queryKey[0] });
}

/** Drafts and the outbox are in the browser's storage, so the page can give way to the sign-in form. */
export function signOutWhenExpired(): void {
  api.use({
    onResponse({ response }) {
      if (response.status === 401 && queryClient.getQueryData(sessionQuery.queryKey)) setUser(null);
    },
  });
}
