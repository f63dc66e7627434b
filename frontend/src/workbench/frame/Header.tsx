import { ActionIcon, Button, Group, Title } from "@mantine/core";
import { ArrowLeft, Keyboard } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Project } from "@/api/types";
import { SaveState } from "@/outbox/SaveState";
import { hasRole } from "@/projects/roles";
import { SyntheticBadge } from "@/projects/SyntheticBadge";
import { ThemeToggle } from "@/shell/ThemeToggle";
import { queueAddress, reviewAddress, scenesAddress } from "../addresses";
import { ActionIconButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import classes from "./Frame.module.css";

interface Props {
  project: Project;
  place: "queue" | "review" | "scenes";
  help?: Action;
  children?: ReactNode;
}

export function Header({ project, place, help, children }: Props) {
  const tab = (name: Props["place"], label: string, href: string) => (
    <Button
      component={Link}
      href={href}
      size="compact-sm"
      fw={500}
      variant={name === place ? "light" : "subtle"}
      color={name === place ? undefined : "gray"}
      aria-current={name === place}
    >
      {label}
    </Button>
  );
  return (
    <Group component="header" className={classes.header} h={44} px={5} wrap="nowrap">
      <title>{`${place === "review" ? "Review" : "Label"} ${project.name} · Tilewise`}</title>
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
        <Title order={1} size="md" lineClamp={1} style={{ overflowWrap: "anywhere" }}>
          {project.name}
        </Title>
        <Group gap={2} wrap="nowrap" flex="none">
          <SyntheticBadge project={project} />
          <Group gap={2} ml="xs" wrap="nowrap">
            {tab("queue", "Queue", queueAddress(project.id))}
            {hasRole(project, "reviewer") && tab("review", "Review", reviewAddress(project.id))}
            {tab("scenes", "Scenes", scenesAddress(project.id))}
          </Group>
        </Group>
      </Group>
      {children}
      <Group flex={1} justify="flex-end" gap={4} wrap="nowrap">
        <SaveState />
        <Group gap={2} ml="sm" wrap="nowrap">
          {help && <ActionIconButton action={help} icon={Keyboard} tip="bottom" />}
          <ThemeToggle />
        </Group>
      </Group>
    </Group>
  );
}
