import { Badge, Button, Group, Progress, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import type { Job, Project } from "@/api/types";
import { Failure } from "@/shell/Failure";
import { sentenceCase } from "@/shell/wording";
import { Aside, Card } from "./Card";
import { jobsQuery, useProjectChange } from "./queries";

const FEW = 5;
const STATE_COLOURS: Partial<Record<Job["state"], string>> = { running: "ocean", failed: "red" };

export function JobsCard({ project }: { project: Project }) {
  // Asked for apart, so that a long queue cannot hide what runs or what failed.
  const lists = [
    useQuery(jobsQuery(project.id, ["running"])),
    useQuery(jobsQuery(project.id, ["failed", "cancelled"])),
    useQuery(jobsQuery(project.id, ["queued"])),
  ];
  const jobs = [
    ...new Map(lists.flatMap((list) => list.data?.items ?? []).map((job) => [job.id, job])).values(),
  ];
  const [expanded, setExpanded] = useState(false);
  return (
    <Card title="Jobs">
      {jobs.length === 0 && lists.every((list) => list.data) && (
        <Aside>Nothing is running, and nothing has failed.</Aside>
      )}
      {(expanded ? jobs : jobs.slice(0, FEW)).map((job) => (
        <JobRow key={job.id} project={project} job={job} />
      ))}
      {jobs.length > FEW && (
        <Button variant="subtle" size="compact-sm" onClick={() => setExpanded(!expanded)}>
          {expanded ? "Show fewer" : "Show more"}
        </Button>
      )}
    </Card>
  );
}

function JobRow({ project, job }: { project: Project; job: Job }) {
  const verb = job.state === "running" || job.state === "queued" ? "cancel" : "retry";
  const params = { path: { project_id: project.id, job_id: job.id } };
  const change = useProjectChange(project.id, () =>
    api.POST(`/api/v1/projects/{project_id}/jobs/{job_id}/${verb}`, { params }),
  );
  return (
    <Stack component="article" gap={4}>
      <Group gap="xs" wrap="nowrap">
        <Badge color={STATE_COLOURS[job.state] ?? "gray"} flex="none">
          {sentenceCase(job.state)}
        </Badge>
        <Text size="sm" flex={1} truncate title={job.subject}>
          <b>{sentenceCase(job.kind)}</b> {job.subject}
        </Text>
        {project.role === "admin" && (
          <Button
            variant="subtle"
            size="compact-xs"
            loading={change.isPending}
            onClick={() => change.mutate()}
          >
            {sentenceCase(verb)}
          </Button>
        )}
      </Group>
      {job.state === "running" && (
        <>
          <Progress
            value={100 * job.progress}
            size="sm"
            transitionDuration={600}
            aria-label={`Progress of job ${job.id}`}
          />
          <Text size="xs" c="dimmed">
            {sentenceCase(job.stage || "starting")}: {Math.round(100 * job.progress)}%
          </Text>
        </>
      )}
      {job.error && (
        <Text size="sm" c={job.state === "failed" ? "red" : "dimmed"} style={{ overflowWrap: "anywhere" }}>
          {job.error}
        </Text>
      )}
      <Failure error={change.error} />
    </Stack>
  );
}
