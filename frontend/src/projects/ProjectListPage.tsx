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
import { Link } from "wouter";
import type { Project } from "@/api/types";
import { useUser } from "@/session/session";
import { Loaded } from "@/shell/Loaded";
import { Shell } from "@/shell/Shell";
import { score } from "@/shell/wording";
import { describeKind } from "./kinds";
import { projectsQuery, statusQuery } from "./queries";
import { SyntheticBadge } from "./SyntheticBadge";

export function ProjectListPage() {
  return (
    <Shell title="Projects">
      <Title order={1} size="h2" mb="lg">
        Projects
      </Title>
      <Loaded query={useQuery(projectsQuery)}>
        {(projects) =>
          projects.length === 0 ? (
            <NoProjects />
          ) : (
            <SimpleGrid cols={{ base: 1, sm: 2 }}>
              {projects.map((project) => (
                <ProjectCard key={project.id} project={project} />
              ))}
            </SimpleGrid>
          )
        }
      </Loaded>
    </Shell>
  );
}

function ProjectCard({ project }: { project: Project }) {
  const status = useQuery({
    ...statusQuery(project.id),
    refetchInterval: 5000,
  }).data;
  const { Icon, summary } = describeKind(project);
  return (
    <Paper component="article" withBorder p="lg" aria-label={project.name}>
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
              {summary}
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
          <Button component={Link} href={`/projects/${project.id}/label`}>
            Label
          </Button>
        </Group>
      </Stack>
    </Paper>
  );
}

function NoProjects() {
  const user = useUser();
  return (
    <Paper withBorder p="xl">
      <Stack gap="sm" maw={640}>
        <Title order={2} size="h4">
          No projects yet
        </Title>
        <Text>
          {user.is_admin ? "Make one" : "Ask an admin to add you to one, or to make one"} from a terminal:
        </Text>
        <Code block>tilewise projects create --help</Code>
        <Text size="sm" c="dimmed">
          It will appear here by itself. For two synthetic projects to try, start the server with{" "}
          <Code>tilewise serve --demo</Code>.
        </Text>
      </Stack>
    </Paper>
  );
}
