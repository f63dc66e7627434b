import { Input } from "@mantine/core";
import { useRef } from "react";
import { api, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { Aside } from "@/shell/Card";
import { FormDialog } from "@/shell/FormDialog";
import { WatchedJob } from "../jobs/WatchedJob";
import { sendFile } from "../uploads/sendFile";

export function ImportDialog({ project }: { project: Project }) {
  const chooser = useRef<HTMLInputElement>(null);
  async function send() {
    const file = chooser.current?.files?.[0];
    if (!file) throw new Error("Choose a model's zip.");
    const upload = await sendFile(project.id, file, new AbortController().signal, () => {});
    return api.POST("/api/v1/projects/{project_id}/models", { ...inProject(project.id), body: { upload } });
  }
  return (
    <FormDialog
      opener="Import"
      title="Import a model"
      confirm="Import"
      request={send}
      outcome={(job) => <WatchedJob project={project} job={job} />}
    >
      <Input.Wrapper label="The zip of an exported model">
        <Input ref={chooser} type="file" accept=".zip" variant="unstyled" />
      </Input.Wrapper>
      <Aside>
        It is scored on this project's evaluation labels, and goes live unless it is clearly worse. Training
        goes on from it.
      </Aside>
    </FormDialog>
  );
}
