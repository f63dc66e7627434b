import { Group, NumberInput } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, bodyOf, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { projectKey } from "@/projects/queries";
import { hasRole } from "@/projects/roles";
import { Aside, Card, Empty, Figures } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { FormDialog, MAIN } from "@/shell/FormDialog";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { useFilters } from "@/shell/useFilters";
import { usePeriod } from "@/shell/usePeriod";
import { duration, score } from "@/shell/wording";
import { PageButton, type Standing } from "../pages";

const inPercent = (share: number) => Number((100 * share).toFixed(2));
const byName = <Row extends { user_name: string }>(rows: Row[]) =>
  rows.map((row) => ({ ...row, id: row.user_name }));

export function QualityPage({ project }: Standing) {
  const { data, error } = useQuery({
    queryKey: [...projectKey(project.id), "quality"],
    queryFn: () => bodyOf(api.GET("/api/v1/projects/{project_id}/quality", inProject(project.id))),
    refetchInterval: 5000,
  });
  if (!data) return <Failure error={error} />;
  const { backlog, agreement, analysts } = data;
  const admin = hasRole(project, "admin");
  const found = project.kind === "objects" ? "objects" : "changed";
  const actions = (
    <>
      {admin && <SharesDialog project={project} />}
      <PageButton project={project} to="/label/review" look={MAIN}>
        Review
      </PageButton>
    </>
  );
  return (
    <>
      <Card title="Quality" actions={actions}>
        <Figures
          of={{
            "Left of the share": backlog.share,
            Conflicts: backlog.conflicts,
            Disagreements: backlog.disagreements,
            "Answered again": backlog.revised,
            "Sent back": backlog.sent_back,
            "Awaiting a second opinion": backlog.second_opinions,
          }}
        />
        <Aside>
          {inPercent(project.review_share)}% of analysts' labels are reviewed, led by those that the model
          most disagrees with, and {inPercent(project.second_opinion_share)}% of tiles get a blind second
          opinion. Conflicts and disagreements always go to review.
        </Aside>
      </Card>
      <Card title="Agreement">
        {analysts.length > 0 ? (
          <>
            <Rows
              items={[{ ...agreement, id: "", user_name: "Everyone" }, ...byName(analysts)]}
              columns={{
                analyst: (row) => row.user_name,
                "tiles answered twice": (row) => row.tiles.toLocaleString(),
                agreed: (row) => row.agreed.toLocaleString(),
                "Cohen's kappa": (row) => score(row.kappa),
                F1: (row) => score(row.f1),
                [`${found}: one, the other, both`]: (row) =>
                  `${row.in_first}, ${row.in_second}, ${row.in_both}`,
              }}
            />
            <Aside>
              {project.kind === "objects"
                ? "F1 pairs objects one to one at IoU 0.5. Kappa is on whether a tile holds any."
                : "Kappa is 1 for full agreement, and 0 for what chance gives. F1 is of the changed tiles."}
            </Aside>
          </>
        ) : (
          <Empty>Agreement appears here once two analysts have answered the same tile.</Empty>
        )}
      </Card>
      {admin && <ThroughputCard project={project} />}
    </>
  );
}

function SharesDialog({ project }: { project: Project }) {
  const share = { required: true, allowNegative: false, max: 100, decimalScale: 2 };
  return (
    <FormDialog
      opener="Change shares"
      title="Review and second opinions"
      confirm="Save"
      request={(fields) =>
        api.PATCH("/api/v1/projects/{project_id}", {
          ...inProject(project.id),
          body: {
            review_share: fields.number("review") / 100,
            second_opinion_share: fields.number("opinions") / 100,
          },
        })
      }
    >
      <Group grow gap="xs">
        <NumberInput
          {...share}
          name="review"
          label="Labels to review, %"
          defaultValue={inPercent(project.review_share)}
          data-autofocus
        />
        <NumberInput
          {...share}
          name="opinions"
          label="Second opinions, %"
          defaultValue={inPercent(project.second_opinion_share)}
        />
      </Group>
      <Aside>
        Neither spends the budget. Reviews reach back to earlier labels; second opinions begin with the next.
      </Aside>
    </FormDialog>
  );
}

function ThroughputCard({ project }: { project: Project }) {
  const { period, fields } = usePeriod(useFilters());
  const params = { path: { project_id: project.id }, query: period };
  const { data, error } = useQuery({
    queryKey: [...projectKey(project.id), "throughput", period],
    queryFn: () => bodyOf(api.GET("/api/v1/projects/{project_id}/throughput", { params })),
    placeholderData: keepPreviousData,
  });
  return (
    <Card title="Throughput" actions={fields}>
      <Paged pages={{ items: data, error }} empty="Nobody labelled or reviewed in this period.">
        {(people) => (
          <Rows
            items={byName(people)}
            columns={{
              analyst: (row) => row.user_name,
              labels: (row) => row.labels.toLocaleString(),
              skips: (row) => row.skips,
              "second opinions": (row) => row.second_opinions,
              "at work": (row) => duration(3600 * row.hours),
              median: (row) => row.median_seconds !== null && duration(row.median_seconds),
              "an hour": (row) => row.per_hour !== null && Math.round(row.per_hour).toLocaleString(),
              accepted: (row) => row.accepted,
              corrected: (row) => row.corrected,
              "sent back": (row) => row.sent_back,
              "reviews given": (row) => row.reviews,
            }}
          />
        )}
      </Paged>
    </Card>
  );
}
