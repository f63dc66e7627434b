import { Badge, Button, Group, Progress, Stack, Text } from "@mantine/core";
import { api } from "@/api/client";
import type { Job, Project } from "@/api/types";
import { hasRole } from "@/projects/roles";
import { Aside } from "@/shell/Card";
import { ChangeButton } from "@/shell/ChangeButton";
import { IN_ROW } from "@/shell/FormDialog";
import { percent, sentenceCase } from "@/shell/wording";
import { isActive } from "./useJobs";

export const JOB_KINDS: Record<Job["kind"], string> = {
  collect: "Look in a folder",
  ingest: "Ingest",
  import: "Import",
  export: "Export",
  train: "Train",
  rank: "Choose tiles",
  scan: "Scan",
  sample: "Sample",
  suggest: "Suggest",
  adopt: "Import a model",
  preview: "Preview",
  predict: "Predict",
  report: "Examine",
  compare: "Compare",
};

const STATE_COLOURS: Partial<Record<Job["state"], string>> = { running: "ocean", failed: "red" };

interface Props {
  project: Project;
  job: Job;
}

export function JobSummary({ project, job }: Props) {
  return (
    <Stack component="article" gap={2}>
      <Group gap="xs" wrap="nowrap" mih={26}>
        <Text size="sm" flex={1} truncate title={job.subject}>
          <JobName job={job} />
        </Text>
        <JobAction project={project} job={job} />
        <JobState job={job} />
      </Group>
      <JobOutcome job={job} />
    </Stack>
  );
}

export function JobName({ job }: { job: Job }) {
  return (
    <>
      <Text span inherit fw={600}>
        {JOB_KINDS[job.kind]}
      </Text>{" "}
      · {job.subject}
    </>
  );
}

export function JobState({ job }: { job: Job }) {
  return (
    <Badge color={STATE_COLOURS[job.state] ?? "gray"} flex="none" miw="max-content">
      {sentenceCase(job.state)}
    </Badge>
  );
}

/** How far it is, what came of it, or why it failed. */
export function JobOutcome({ job }: { job: Job }) {
  if (job.state === "running") {
    return (
      <Group gap="xs" wrap="nowrap">
        <Progress
          value={100 * job.progress}
          size="sm"
          flex={1}
          miw={80}
          transitionDuration={600}
          aria-label={`Progress of job ${job.id}`}
        />
        <Aside size="xs" flex="none">
          {sentenceCase(job.stage || "starting")}, {percent(job.progress)}
        </Aside>
      </Group>
    );
  }
  const text = job.error ?? job.result?.summary;
  return typeof text === "string" && <Aside c={job.state === "failed" ? "red" : "dimmed"}>{text}</Aside>;
}

export function JobAction({ project, job }: Props) {
  if (job.result?.file && hasRole(project, "reviewer")) {
    return (
      <Button {...IN_ROW} component="a" href={`/api/v1/projects/${project.id}/jobs/${job.id}/file`} download>
        Download
      </Button>
    );
  }
  if (job.state === "succeeded" || !hasRole(project, "admin")) return null;
  const verb = isActive(job) ? "cancel" : "retry";
  const params = { path: { project_id: project.id, job_id: job.id } };
  return (
    <ChangeButton
      look={IN_ROW}
      request={() => api.POST(`/api/v1/projects/{project_id}/jobs/{job_id}/${verb}`, { params })}
    >
      {sentenceCase(verb)}
    </ChangeButton>
  );
}
