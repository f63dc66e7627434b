import { failureOf } from "@/api/client";

/** Resolves to the upload's id. It does not use fetch, which cannot say how much has been sent. */
export function sendFile(
  projectId: number,
  file: File,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<number> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/api/v1/projects/${projectId}/uploads?${new URLSearchParams({ name: file.name })}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 0);
    request.onload = () =>
      request.status === 201
        ? resolve(request.response.id)
        : reject(failureOf(request.status, request.response));
    request.onerror = request.onabort = () => reject(new Error(`${file.name} was not sent.`));
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
