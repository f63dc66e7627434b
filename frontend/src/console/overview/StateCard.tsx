import { Divider, Group, Loader, Paper, Stack, Text } from "@mantine/core";
import { CircleCheck, CirclePause, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { hasRole } from "@/projects/roles";
import { Aside } from "@/shell/Card";
import { MAIN } from "@/shell/FormDialog";
import { counted, percent } from "@/shell/wording";
import { ReleaseButton } from "../models/actions";
import { PageButton, type Standing } from "../pages";
import { HoldOutDialog, SampleDialog } from "../scenes/EvaluationCard";

/** What the loop is doing, and for an admin what it needs next. */
export function StateCard({ project, status }: Standing) {
  const { state, working, proposals, tiles } = status;
  const admin = hasRole(project, "admin");
  const Icon: LucideIcon =
    state === "labelling" ? CircleCheck : state === "ranking_failed" ? TriangleAlert : CirclePause;
  return (
    <Paper component="section" aria-label="State" withBorder px="md" py="xs">
      <Stack gap="xs">
        <Line
          icon={
            working && state !== "labelling" ? (
              <Loader size={18} />
            ) : (
              <Icon size={18} color="var(--chart-line)" />
            )
          }
          text={<span role="status">{status.message}</span>}
        >
          {tiles.sampled > 0 && <Aside>{counted(tiles.sampled, "evaluation tile")} to label first</Aside>}
          {proposals.shown > 0 && (
            <Aside>
              {percent(proposals.unchanged / proposals.shown)} of {counted(proposals.shown, "proposal")}{" "}
              accepted unchanged, {percent(proposals.fixed / proposals.shown)} fixed
            </Aside>
          )}
          {admin && (state === "no_scenes" || state === "pool_exhausted") && (
            <PageButton project={project} to="/scenes/add" look={MAIN}>
              Add scenes
            </PageButton>
          )}
          {state === "ranking_failed" && (
            <PageButton project={project} to="/jobs?state=failed">
              See why
            </PageButton>
          )}
        </Line>
        {admin && <Needs project={project} status={status} />}
      </Stack>
    </Paper>
  );
}

function Needs({ project, status }: Standing) {
  const { scenes, tiles, budget, model } = status;
  return (
    <>
      {status.training_error && (
        <Need text={`The latest training failed. ${status.training_error}`}>
          <PageButton project={project} to="/jobs?state=failed">
            See the job
          </PageButton>
        </Need>
      )}
      {scenes.failed > 0 && (
        <Need text={`${counted(scenes.failed, "scene")} could not be ingested.`}>
          <PageButton project={project} to="/scenes?state=failed">
            See why
          </PageButton>
        </Need>
      )}
      {tiles.pool > 0 && tiles.evaluation === 0 && scenes.ingesting === 0 && (
        <Need text="No ground is held out, so F1 will be unknown.">
          <HoldOutDialog project={project} />
        </Need>
      )}
      {tiles.evaluation > 0 && budget.evaluation + tiles.sampled === 0 && !status.sampling && (
        <Need text="The held-out ground has no labels, so F1 will be unknown.">
          <PageButton project={project} to="/labels/import?only=evaluation">
            Import labels
          </PageButton>
          <SampleDialog project={project} status={status} />
        </Need>
      )}
      {status.model_held && (
        <Need text={`A rollback holds model ${model?.number}. No new model goes live until it is released.`}>
          <ReleaseButton project={project} />
        </Need>
      )}
    </>
  );
}

function Need({ text, children }: { text: string; children: ReactNode }) {
  return (
    <>
      <Divider />
      <Line icon={<TriangleAlert size={18} color="var(--warning-text)" />} text={text}>
        {children}
      </Line>
    </>
  );
}

function Line({ icon, text, children }: { icon: ReactNode; text: ReactNode; children: ReactNode }) {
  return (
    <Group gap="xs" mih={30}>
      {icon}
      <Text size="sm" flex={1} miw={200}>
        {text}
      </Text>
      {children}
    </Group>
  );
}
