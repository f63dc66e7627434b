import { Alert } from "@mantine/core";
import { describeFailure } from "@/api/ApiError";

export function Failure({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <Alert color="red" p="xs">
      {describeFailure(error)}
    </Alert>
  );
}
