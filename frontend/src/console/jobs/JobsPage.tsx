import { Text } from "@mantine/core";
import type { Job } from "@/api/types";
import { Aside, Card } from "@/shell/Card";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { useFilters } from "@/shell/useFilters";
import { duration, moment } from "@/shell/wording";
import { ImportProblems } from "../labels/ImportProblems";
import type { Standing } from "../pages";
import { JOB_KINDS, JobAction, JobName, JobOutcome, JobState } from "./JobSummary";
import { useJobs } from "./useJobs";

const STATES: Record<Job["state"], string> = {
  queued: "Queued",
  running: "Running",
  succeeded: "Succeeded",
  failed: "Failed",
  cancelled: "Cancelled",
};

export function JobsPage({ project }: Standing) {
  const filters = useFilters();
  const state = filters.choice("state", "State", STATES);
  const kind = filters.choice("kind", "Kind", JOB_KINDS);
  const pages = useJobs(project, { state: state.value && [state.value], kind: kind.value, limit: 20 });
  return (
    <Card
      title="Jobs"
      actions={
        <>
          {kind.menu}
          {state.menu}
        </>
      }
    >
      <Paged pages={pages} empty={filters.active ? "No job matches." : "There have been no jobs yet."}>
        {(jobs) => (
          <Rows
            items={jobs}
            columns={{
              job: (job) => <JobName job={job} />,
              state: (job) => <JobState job={job} />,
              outcome: (job) => (
                <>
                  <JobOutcome job={job} />
                  <ImportProblems job={job} />
                  {job.attempt > 1 && <Aside size="xs">Attempt {job.attempt}</Aside>}
                </>
              ),
              queued: (job) => (
                <Text inherit textWrap="nowrap">
                  {moment(job.created_at)}
                </Text>
              ),
              took: ({ started_at, finished_at }) =>
                started_at &&
                finished_at && (
                  <Text inherit textWrap="nowrap">
                    {duration((Date.parse(finished_at) - Date.parse(started_at)) / 1000)}
                  </Text>
                ),
            }}
            actions={(job) => <JobAction project={project} job={job} />}
          />
        )}
      </Paged>
    </Card>
  );
}
