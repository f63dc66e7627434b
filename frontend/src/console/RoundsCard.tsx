import { Badge, Group, Progress, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api } from "@/api/client";
import type { Project, Round } from "@/api/types";
import { counted, moment } from "@/shell/wording";
import { Aside, Card } from "./Card";
import { ChangeDialog } from "./ChangeDialog";
import { roundsQuery } from "./queries";
import { ScrollingTable } from "./ScrollingTable";

export function RoundsCard({ project, open }: { project: Project; open: Round | null }) {
  const rounds = useQuery(roundsQuery(project.id)).data;
  return (
    <Card title="Rounds" action={open && <CloseRoundDialog key={open.id} project={project} round={open} />}>
      {rounds?.length === 0 && <Aside>The first round opens when there are tiles to label.</Aside>}
      {rounds && rounds.length > 0 && (
        <ScrollingTable
          label="Every round"
          head={["Round", "Labelled", "Opened", "Closed"]}
          body={rounds.toSorted((a, b) => b.number - a.number).map(describeRound)}
        />
      )}
    </Card>
  );
}

function describeRound({ number, labelled, size, opened_at, closed_at }: Round) {
  const progress = (
    <Group gap="xs" wrap="nowrap">
      <Progress value={(100 * labelled) / size} w={90} size="sm" aria-hidden />
      {labelled} of {size}
    </Group>
  );
  const closed = closed_at ? moment(closed_at) : <Badge>Open</Badge>;
  return [number, progress, moment(opened_at), closed];
}

function CloseRoundDialog({ project, round }: { project: Project; round: Round }) {
  const params = { path: { project_id: project.id, round_id: round.id } };
  return (
    <ChangeDialog
      project={project}
      opener="Close round"
      title={`Close round ${round.number}?`}
      confirm="Close the round"
      request={() => api.POST("/api/v1/projects/{project_id}/rounds/{round_id}/close", { params })}
    >
      <Text size="sm">
        It has {counted(round.labelled, "label")} of {round.size}. The next round follows, and what analysts
        are drawing now is still stored.
      </Text>
    </ChangeDialog>
  );
}
