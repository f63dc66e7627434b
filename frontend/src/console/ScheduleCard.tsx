import { Autocomplete, Code, Text, TextInput } from "@mantine/core";
import { api, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { moment } from "@/shell/wording";
import { Aside, Card } from "./Card";
import { ChangeDialog } from "./ChangeDialog";

export function ScheduleCard({ project }: { project: Project }) {
  const { schedule } = project;
  return (
    <Card title="Schedule" action={<ScheduleDialog project={project} />}>
      {schedule ? (
        <Text size="sm">
          Trains at <Code>{schedule.cron}</Code> ({schedule.timezone}), as well as after each round. Next:{" "}
          {moment(schedule.next_run_at)}, your time.
        </Text>
      ) : (
        <Aside>None. The model trains after each round.</Aside>
      )}
    </Card>
  );
}

function ScheduleDialog({ project }: { project: Project }) {
  const path = "/api/v1/projects/{project_id}/schedule";
  return (
    <ChangeDialog
      project={project}
      opener="Change schedule"
      title="Schedule"
      confirm="Save"
      request={(field) =>
        field("cron")
          ? api.PUT(path, {
              ...inProject(project.id),
              body: { cron: field("cron"), timezone: field("timezone") },
            })
          : api.DELETE(path, inProject(project.id))
      }
    >
      <TextInput
        name="cron"
        label="Cron expression"
        description="Minute, hour, day, month and weekday: 0 2 * * * is every night at 02:00. Leave it empty for no schedule."
        defaultValue={project.schedule?.cron}
        data-autofocus
      />
      <Autocomplete
        name="timezone"
        label="Time zone"
        data={[...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])]}
        limit={6}
        defaultValue={project.schedule?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone}
      />
    </ChangeDialog>
  );
}
