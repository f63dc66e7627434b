import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, bodyOf } from "@/api/client";
import type { Job, Project } from "@/api/types";
import { projectKey } from "@/projects/queries";
import { ImportProblems } from "../labels/ImportProblems";
import { JobSummary } from "./JobSummary";
import { isActive, JOB_POLL_MS } from "./useJobs";

/** Follows a job that was just started, and refreshes the page when it ends. */
export function WatchedJob({ project, job: started }: { project: Project; job: Job }) {
  const params = { path: { project_id: project.id, job_id: started.id } };
  const { data: job } = useQuery({
    queryKey: [...projectKey(project.id), "job", started.id],
    queryFn: () => bodyOf(api.GET("/api/v1/projects/{project_id}/jobs/{job_id}", { params })),
    initialData: started,
    refetchInterval: ({ state }) => isActive(state.data) && JOB_POLL_MS,
  });
  const client = useQueryClient();
  useEffect(() => {
    if (job.finished_at) void client.invalidateQueries();
  }, [client, job.finished_at]);
  return (
    <div>
      <JobSummary project={project} job={job} />
      <ImportProblems job={job} open />
    </div>
  );
}
