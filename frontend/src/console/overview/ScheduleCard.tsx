import { Autocomplete, Code, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { api, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { hasRole } from "@/projects/roles";
import { Aside, Card } from "@/shell/Card";
import { FormDialog } from "@/shell/FormDialog";
import { Options } from "@/shell/Options";
import { moment } from "@/shell/wording";

const USUAL: Record<string, string> = {
  "0 * * * *": "Every hour",
  "0 2 * * *": "Every night at 02:00",
  "0 2 * * 1": "Every Monday at 02:00",
};

export function ScheduleCard({ project }: { project: Project }) {
  const { schedule } = project;
  return (
    <Card title="Schedule" actions={hasRole(project, "admin") && <ScheduleDialog project={project} />}>
      {schedule ? (
        <div>
          <Text size="sm">
            {USUAL[schedule.cron] ?? <Code>{schedule.cron}</Code>} ({schedule.timezone})
          </Text>
          <Aside>The next is {moment(schedule.next_run_at)}, your time.</Aside>
        </div>
      ) : (
        <Aside>None. The model trains after each round.</Aside>
      )}
    </Card>
  );
}

function ScheduleDialog({ project }: { project: Project }) {
  const path = "/api/v1/projects/{project_id}/schedule";
  return (
    <FormDialog
      opener="Change schedule"
      title="Schedule"
      confirm="Save"
      request={(fields) =>
        fields.text("when") === "never"
          ? api.DELETE(path, inProject(project.id))
          : api.PUT(path, {
              ...inProject(project.id),
              body: { cron: fields.text("cron") || fields.text("when"), timezone: fields.text("timezone") },
            })
      }
    >
      <ScheduleFields schedule={project.schedule} />
    </FormDialog>
  );
}

function ScheduleFields({ schedule }: Pick<Project, "schedule">) {
  const [when, setWhen] = useState(schedule ? (schedule.cron in USUAL ? schedule.cron : "custom") : "never");
  return (
    <>
      <Options
        name="when"
        label="Train by the clock"
        description="As well as after each round."
        of={{ never: "Never", ...USUAL, custom: "By a cron expression" } as Record<string, string>}
        value={when}
        onChange={setWhen}
        data-autofocus
      />
      {when === "custom" && (
        <TextInput
          name="cron"
          label="Cron expression"
          description="Minute, hour, day, month and weekday: 30 6 * * 1-5 is 06:30 on weekdays."
          defaultValue={schedule?.cron}
          required
        />
      )}
      {when !== "never" && (
        <Autocomplete
          name="timezone"
          label="Time zone"
          data={[...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])]}
          limit={6}
          defaultValue={schedule?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone}
          required
        />
      )}
    </>
  );
}
