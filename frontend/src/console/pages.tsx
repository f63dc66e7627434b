import { Anchor, type AnchorProps, Button, type ButtonProps, Grid, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Project, Status } from "@/api/types";
import { IN_HEADING } from "@/shell/FormDialog";

/** What every page of a project is given. */
export interface Standing {
  project: Project;
  status: Status;
}

export function pathIn(project: Project, path: string): string {
  return `/projects/${project.id}${path}`;
}

interface Destination {
  project: Project;
  to: string;
  children: ReactNode;
}

export function PageLink({ project, to, ...anchor }: Destination & AnchorProps) {
  return <Anchor component={Link} href={pathIn(project, to)} inherit {...anchor} />;
}

export function PageButton({
  project,
  to,
  look = IN_HEADING,
  children,
}: Destination & { look?: ButtonProps }) {
  return (
    <Button component={Link} href={pathIn(project, to)} {...look}>
      {children}
    </Button>
  );
}

/** A wide column of cards and a narrow one. */
export function Columns({ side, children }: { side: ReactNode; children: ReactNode }) {
  return (
    <Grid>
      <Grid.Col span={{ base: 12, md: 8 }} miw={0}>
        <Stack>{children}</Stack>
      </Grid.Col>
      <Grid.Col span={{ base: 12, md: 4 }} miw={0}>
        <Stack>{side}</Stack>
      </Grid.Col>
    </Grid>
  );
}
