import { ActionIcon, Group, Progress, Text, Title } from "@mantine/core";
import { ArrowLeft, Keyboard } from "lucide-react";
import { Link } from "wouter";
import { SaveState } from "@/outbox/SaveState";
import { SyntheticBadge } from "@/projects/SyntheticBadge";
import { ThemeToggle } from "@/shell/ThemeToggle";
import { ActionIconButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import type { Bench } from "../useBench";
import classes from "./BenchFrame.module.css";

export function BenchHeader({ bench: { project, queue }, help }: { bench: Bench; help: Action }) {
  const round = queue.state.offered?.round;
  return (
    <Group component="header" className={classes.header} px="xs" wrap="nowrap">
      <title>{`Label ${project.name} · Tilewise`}</title>
      <Group flex={1} miw={0} gap="xs" wrap="nowrap">
        <ActionIcon
          component={Link}
          href={`/projects/${project.id}`}
          variant="subtle"
          color="gray"
          size="lg"
          aria-label="Back to the project"
        >
          <ArrowLeft size={18} />
        </ActionIcon>
        <Title order={1} size="md" lineClamp={1}>
          {project.name}
        </Title>
        <SyntheticBadge project={project} />
      </Group>
      {round && (
        <Group gap="sm" wrap="nowrap" data-testid="round">
          <Text size="sm" fw={600}>
            Round {round.number}
          </Text>
          <Progress
            value={(100 * round.labelled) / round.size}
            w={160}
            size="sm"
            aria-label="Round progress"
          />
          <Text size="sm" c="dimmed">
            {round.labelled} of {round.size}
          </Text>
        </Group>
      )}
      <Group flex={1} justify="flex-end" gap={4} wrap="nowrap">
        <SaveState />
        <Group gap={2} ml="sm" wrap="nowrap">
          <ActionIconButton action={help} icon={Keyboard} />
          <ThemeToggle />
        </Group>
      </Group>
    </Group>
  );
}
