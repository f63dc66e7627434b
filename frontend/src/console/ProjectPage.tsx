import { Alert, Button, Grid, Group, Loader, Stack, Text, Title } from "@mantine/core";
import { Download, Info } from "lucide-react";
import { Link } from "wouter";
import { describeFailure } from "@/api/ApiError";
import type { Project, Status } from "@/api/types";
import { describeKind } from "@/projects/kinds";
import { SyntheticBadge } from "@/projects/SyntheticBadge";
import { Loaded } from "@/shell/Loaded";
import { Shell } from "@/shell/Shell";
import { BudgetCard } from "./BudgetCard";
import { JobsCard } from "./JobsCard";
import { ModelsCard } from "./ModelsCard";
import { useStatus } from "./queries";
import { RoundsCard } from "./RoundsCard";
import { ScenesCard } from "./ScenesCard";
import { ScheduleCard } from "./ScheduleCard";

export default function ProjectPage({ project }: { project: Project }) {
  const query = useStatus(project.id);
  return (
    <Shell title={project.name}>
      <Stack>
        <Heading project={project} />
        <Loaded query={query}>
          {(status) => (
            <>
              <StateMessage status={status} error={query.error} />
              <Grid>
                <Grid.Col span={{ base: 12, md: 8 }}>
                  <Stack>
                    <ModelsCard project={project} target={status.budget.target_f1} />
                    <RoundsCard project={project} open={status.round} />
                  </Stack>
                </Grid.Col>
                <Grid.Col span={{ base: 12, md: 4 }}>
                  <Stack>
                    <BudgetCard project={project} budget={status.budget} />
                    <JobsCard project={project} />
                    <ScenesCard status={status} />
                    <ScheduleCard project={project} />
                  </Stack>
                </Grid.Col>
              </Grid>
            </>
          )}
        </Loaded>
      </Stack>
    </Shell>
  );
}

function Heading({ project }: { project: Project }) {
  return (
    <Group gap="xs">
      <Stack gap={0} flex={1} miw={240}>
        <Group gap="sm" wrap="nowrap">
          <Title order={1} size="h2" lineClamp={1}>
            {project.name}
          </Title>
          <SyntheticBadge project={project} />
        </Group>
        <Text size="sm" c="dimmed">
          {describeKind(project).summary}
        </Text>
      </Stack>
      <Button
        component="a"
        href={`/api/v1/projects/${project.id}/labels.geojson`}
        download
        variant="default"
        leftSection={<Download size={16} />}
      >
        Export GeoJSON
      </Button>
      <Button component={Link} href={`/projects/${project.id}/label`}>
        Label
      </Button>
    </Group>
  );
}

function StateMessage({ status, error }: { status: Status; error: Error | null }) {
  const icon = status.working && !error ? <Loader size={16} /> : <Info size={18} />;
  return (
    <Alert
      role="status"
      py="xs"
      icon={icon}
      color={error || status.state === "ranking_failed" ? "red" : undefined}
    >
      {error ? `${describeFailure(error)} These figures may be out of date.` : status.message}
    </Alert>
  );
}
