/** The server answered, and not with a success. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const WORTH_RETRYING = [401, 408, 429];

/** Whether sending the same request again is pointless. */
export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && error.status < 500 && !WORTH_RETRYING.includes(error.status);
}

export function describeFailure(error: unknown): string {
  return error instanceof ApiError ? error.message : "The server cannot be reached.";
}
