import {
  Anchor,
  Button,
  Code,
  Group,
  Paper,
  Progress,
  SimpleGrid,
  Stack,
  Text,
  ThemeIcon,
  Title,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { Link } from "wouter";
import type { Project } from "@/api/types";
import { useUser } from "@/session/session";
import { Aside } from "@/shell/Card";
import { Loaded } from "@/shell/Loaded";
import { Shell } from "@/shell/Shell";
import { counted, score } from "@/shell/wording";
import { describeProject, KINDS } from "./kinds";
import { projectsQuery, statusQuery } from "./queries";
import { SyntheticBadge } from "./SyntheticBadge";

export function ProjectListPage() {
  const { is_admin } = useUser();
  return (
    <Loaded query={useQuery(projectsQuery)}>
      {(projects) => (
        <Shell title="Projects">
          {projects.length === 0 ? (
            <NoProjects />
          ) : (
            <>
              <Group justify="space-between" mih={36}>
                <Aside>{counted(projects.length, "project")}</Aside>
                {is_admin && <NewProjectButton />}
              </Group>
              <SimpleGrid cols={{ base: 1, sm: 2 }}>
                {projects.map((project) => (
                  <ProjectCard key={project.id} project={project} />
                ))}
              </SimpleGrid>
            </>
          )}
        </Shell>
      )}
    </Loaded>
  );
}

function NewProjectButton() {
  return (
    <Button component={Link} href="/new" leftSection={<Plus size={16} />}>
      New project
    </Button>
  );
}

function ProjectCard({ project }: { project: Project }) {
  const status = useQuery({
    ...statusQuery(project.id),
    refetchInterval: 5000,
  }).data;
  const { Icon } = KINDS[project.kind];
  return (
    <Paper component="article" withBorder p="lg" miw={0} aria-label={project.name}>
      <Stack h="100%">
        <Group wrap="nowrap">
          <ThemeIcon variant="light" size={42}>
            <Icon size={22} />
          </ThemeIcon>
          <Stack gap={0} flex={1} miw={0}>
            <Group gap="xs" wrap="nowrap">
              <Anchor
                component={Link}
                href={`/projects/${project.id}`}
                size="lg"
                fw={600}
                c="inherit"
                truncate
              >
                {project.name}
              </Anchor>
              <SyntheticBadge project={project} />
            </Group>
            <Text size="sm" c="dimmed" truncate>
              {describeProject(project)}
            </Text>
          </Stack>
        </Group>
        <Text size="sm" flex={1} mih="1lh">
          {status?.message}
        </Text>
        <Progress
          value={status ? (100 * status.budget.spent) / (status.budget.total || 1) : 0}
          size="sm"
          aria-label="Budget spent"
        />
        <Group gap="xs">
          <Text size="sm" c="dimmed" mr="auto">
            {status &&
              `${status.budget.spent} of ${status.budget.total} spent · F1 ${score(status.model?.f1 ?? null)}`}
          </Text>
          <Button component={Link} href={`/projects/${project.id}`} variant="default">
            Open
          </Button>
          <Button component={Link} href={`/projects/${project.id}/label`} variant="light">
            Label
          </Button>
        </Group>
      </Stack>
    </Paper>
  );
}

function NoProjects() {
  const { is_admin } = useUser();
  return (
    <Stack align="center" ta="center" gap="sm" maw={460} mx="auto" mt="15dvh">
      <Title order={2} size="h3">
        No projects yet
      </Title>
      {is_admin ? (
        <>
          <Aside>
            Drop in some imagery, set a budget, and Tilewise picks the first tiles. For two synthetic projects
            to try, start the server with <Code>tilewise serve --demo</Code>.
          </Aside>
          <NewProjectButton />
        </>
      ) : (
        <Aside>Ask an admin to add you to one. It will appear here by itself.</Aside>
      )}
    </Stack>
  );
}
