import createClient from "openapi-fetch";
import { ApiError } from "./ApiError";
import type { paths } from "./schema";

/** A dropped network can leave a request hanging for minutes, and the outbox waiting behind it. */
const TIMEOUT_MS = 20_000;

export const api = createClient<paths>({
  fetch: (request) => fetch(request, { signal: AbortSignal.timeout(TIMEOUT_MS) }),
});

/** The body of a successful response; anything else is thrown. */
export async function bodyOf<Body>(
  request: Promise<{ data?: Body; error?: unknown; response: Response }>,
): Promise<Body> {
  const { data, error, response } = await request;
  if (response.ok) return data as Body;
  const detail = (error as { detail?: unknown } | undefined)?.detail;
  throw new ApiError(
    response.status,
    typeof detail === "string" ? detail : `The server answered with status ${response.status}.`,
  );
}

export function inProject(projectId: number) {
  return { params: { path: { project_id: projectId } } };
}
