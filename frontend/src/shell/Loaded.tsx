import { Center, Loader } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { describeFailure } from "@/api/ApiError";
import { DeadEnd } from "./DeadEnd";

function Loading() {
  return (
    <Center mih="60dvh">
      <Loader size="sm" aria-label="Loading" role="status" />
    </Center>
  );
}

/** Once there is data it stays on the page, even if a later refresh fails. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <DeadEnd>{describeFailure(query.error)}</DeadEnd> : <Loading />;
}
