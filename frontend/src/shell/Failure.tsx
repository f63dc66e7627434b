import { Alert } from "@mantine/core";
import { describeFailure } from "@/api/ApiError";

/** The cause of an error, if there is one, and then any words on what follows from it. */
export function Failure({ error, children }: { error: unknown; children?: string }) {
  if (!error) return null;
  return (
    <Alert color="red" p="xs">
      {describeFailure(error)} {children}
    </Alert>
  );
}
