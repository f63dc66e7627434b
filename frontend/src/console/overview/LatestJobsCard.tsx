import type { Project } from "@/api/types";
import { Aside, Card } from "@/shell/Card";
import { JobSummary } from "../jobs/JobSummary";
import { useJobs } from "../jobs/useJobs";
import { PageLink } from "../pages";

const FEW = 3;

export function LatestJobsCard({ project }: { project: Project }) {
  // Asked for apart, so that a long queue cannot hide what is running.
  const running = useJobs(project, { state: ["running"], limit: FEW }).items ?? [];
  const latest = useJobs(project, { limit: FEW }).items;
  const jobs = [...new Map([...running, ...(latest ?? [])].map((job) => [job.id, job])).values()];
  return (
    <Card
      title="Latest jobs"
      actions={
        <PageLink project={project} to="/jobs" fz="sm">
          All jobs
        </PageLink>
      }
    >
      {latest?.length === 0 && <Aside>None yet.</Aside>}
      {jobs.slice(0, FEW).map((job) => (
        <JobSummary key={job.id} project={project} job={job} />
      ))}
    </Card>
  );
}
