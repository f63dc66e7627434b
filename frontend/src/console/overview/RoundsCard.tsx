import { Badge, Group, Progress, Text } from "@mantine/core";
import { api } from "@/api/client";
import type { Project, Round } from "@/api/types";
import { usePages } from "@/api/usePages";
import { projectKey } from "@/projects/queries";
import { hasRole } from "@/projects/roles";
import { Card } from "@/shell/Card";
import { FormDialog } from "@/shell/FormDialog";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { counted, moment } from "@/shell/wording";
import { PageLink, type Standing } from "../pages";

export function RoundsCard({ project, status: { round: open } }: Standing) {
  const pages = usePages([...projectKey(project.id), "rounds"], (after) =>
    api.GET("/api/v1/projects/{project_id}/rounds", {
      params: { path: { project_id: project.id }, query: { after, limit: 5, newest_first: true } },
    }),
  );
  const close = open && hasRole(project, "admin") && (
    <CloseDialog key={open.id} project={project} round={open} />
  );
  return (
    <Card title="Rounds" actions={close}>
      <Paged pages={pages} empty="The first round opens when there are tiles to label.">
        {(rounds) => (
          <Rows
            items={rounds}
            columns={{
              round: ({ id, number, labelled }) =>
                hasRole(project, "reviewer") && labelled > 0 ? (
                  <PageLink project={project} to={`/labels?round=${id}`}>
                    Round {number}
                  </PageLink>
                ) : (
                  `Round ${number}`
                ),
              labelled: ({ labelled, size }) => (
                <Group gap="xs" wrap="nowrap">
                  <Progress value={(100 * labelled) / (size || 1)} w={90} size="sm" aria-hidden />
                  {`${labelled} of ${size}`}
                </Group>
              ),
              opened: ({ opened_at }) => moment(opened_at),
              closed: ({ closed_at }) => (closed_at ? moment(closed_at) : <Badge>Open</Badge>),
            }}
          />
        )}
      </Paged>
    </Card>
  );
}

function CloseDialog({ project, round }: { project: Project; round: Round }) {
  const params = { path: { project_id: project.id, round_id: round.id } };
  return (
    <FormDialog
      opener="Close round"
      title={`Close round ${round.number}?`}
      confirm="Close the round"
      request={() => api.POST("/api/v1/projects/{project_id}/rounds/{round_id}/close", { params })}
    >
      <Text size="sm">
        It has {counted(round.labelled, "label")} of {round.size}. The next round follows, and what analysts
        are labelling now is still stored.
      </Text>
    </FormDialog>
  );
}
