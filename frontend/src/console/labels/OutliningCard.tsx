import { Button, Group } from "@mantine/core";
import { api, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { useChange } from "@/api/useChange";
import { Aside, Card } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { counted } from "@/shell/wording";

const PATH = "/api/v1/projects/{project_id}/outlining";

export function OutliningCard({ project }: { project: Project }) {
  const queue = useChange(() => api.PUT(PATH, { ...inProject(project.id), body: { only_boxes: false } }));
  const stop = useChange(() => api.DELETE(PATH, inProject(project.id)));
  return (
    <Card title="Boxes and incomplete labels">
      <Aside>
        Their pool tiles train the model once analysts finish them. Each spends one unit of the budget.
      </Aside>
      <Failure error={queue.error ?? stop.error} />
      <Group gap="xs">
        <Button
          variant="default"
          loading={queue.isPending}
          onClick={() => queue.mutate(undefined, { onSuccess: stop.reset })}
        >
          Queue them first
        </Button>
        <Button
          variant="subtle"
          loading={stop.isPending}
          onClick={() => stop.mutate(undefined, { onSuccess: queue.reset })}
        >
          Stop
        </Button>
      </Group>
      <div role="status">
        {queue.data && (
          <Aside>
            {counted(queue.data.tiles, "tile")} queued first. The budget has{" "}
            {queue.data.budget_left.toLocaleString()} left.
          </Aside>
        )}
        {stop.isSuccess && <Aside>The strategy chooses every tile again.</Aside>}
      </div>
    </Card>
  );
}
