import { useMutation, useQueryClient } from "@tanstack/react-query";
import { bodyOf, type Reply } from "./client";

/** A change on the server. It is pending until everything on the page has been refreshed. */
export function useChange<Body, Input = void>(request: (input: Input) => Reply<Body>) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (input: Input) => bodyOf(request(input)),
    onSuccess: () => client.invalidateQueries(),
  });
}
