import { Text } from "@mantine/core";
import { api, inProject } from "@/api/client";
import type { Model, Project } from "@/api/types";
import { ChangeButton } from "@/shell/ChangeButton";
import { FormDialog, IN_ROW } from "@/shell/FormDialog";

const ROLLBACK = "/api/v1/projects/{project_id}/rollback";

export function TrainButton({ project }: { project: Project }) {
  return (
    <ChangeButton request={() => api.POST("/api/v1/projects/{project_id}/trainings", inProject(project.id))}>
      Train now
    </ChangeButton>
  );
}

export function ReleaseButton({ project }: { project: Project }) {
  return (
    <ChangeButton request={() => api.DELETE(ROLLBACK, inProject(project.id))}>
      Release the rollback
    </ChangeButton>
  );
}

export function RollbackDialog({ project, model }: { project: Project; model: Model }) {
  return (
    <FormDialog
      opener="Roll back"
      look={IN_ROW}
      title={`Roll back to model ${model.number}?`}
      confirm="Roll back"
      request={() => api.PUT(ROLLBACK, { ...inProject(project.id), body: { model_id: model.id } })}
    >
      <Text size="sm">
        It goes live at once and training goes on from it. It stays live, whatever is trained, until you
        release the rollback.
      </Text>
    </FormDialog>
  );
}
