import createClient from "openapi-fetch";
import { ApiError } from "./ApiError";
import type { paths } from "./schema";

/** A dropped network can leave a request hanging for minutes, and the outbox waiting behind it. */
const TIMEOUT_MS = 20_000;

export const api = createClient<paths>({
  fetch: (request) => fetch(request, { signal: AbortSignal.timeout(TIMEOUT_MS) }),
});

export type Reply<Body> = Promise<{ data?: Body; error?: unknown; response: Response }>;

/** The body of a successful response; anything else is thrown. */
export async function bodyOf<Body>(request: Reply<Body>): Promise<Body> {
  const { data, error, response } = await request;
  if (response.ok) return data as Body;
  throw failureOf(response.status, error);
}

export function failureOf(status: number, body: unknown): ApiError {
  const detail = (body as { detail?: unknown } | undefined)?.detail;
  return new ApiError(
    status,
    typeof detail === "string" ? detail : `The server answered with status ${status}.`,
  );
}

export function inProject(projectId: number) {
  return { params: { path: { project_id: projectId } } };
}
