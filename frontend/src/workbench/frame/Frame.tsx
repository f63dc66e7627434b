import { Divider, Modal, Stack, Title } from "@mantine/core";
import { type HTMLAttributes, type ReactNode, useState } from "react";
import type { Project } from "@/api/types";
import { type Action, type ActionGroup, useActionKeys } from "../keys/actions";
import { KeyList } from "../keys/KeyList";
import classes from "./Frame.module.css";
import { Header } from "./Header";

interface Props {
  project: Project;
  place: "queue" | "review" | "scenes";
  /** Goes in the middle of the header. */
  progress?: ReactNode;
  groups: ActionGroup[];
  /** While a question is open, these are the only keys. */
  question?: Action[];
  rail: ReactNode;
  stage: ReactNode;
  stageProps?: HTMLAttributes<HTMLElement>;
  /** The side panel's notes, and what stays in sight below them. */
  children: ReactNode;
  foot?: ReactNode;
}

/** The layout round the imagery, and the keys. */
export function Frame({
  project,
  place,
  progress,
  groups,
  question,
  rail,
  stage,
  stageProps,
  children,
  foot,
}: Props) {
  const [helping, setHelping] = useState(false);
  const help: Action = { label: "List the keys", keys: ["?"], run: () => setHelping(!helping) };
  useActionKeys(helping ? [help] : (question ?? [help, ...groups.flatMap((group) => group.actions)]));

  return (
    <div className={classes.frame}>
      <Header project={project} place={place} help={help}>
        {progress}
      </Header>
      <nav className={classes.rail} aria-label="Tools">
        {rail}
      </nav>
      <main className={classes.stage} {...stageProps}>
        {stage}
      </main>
      <aside className={classes.panel}>
        <Stack className={classes.notes} p="md" gap="md" tabIndex={0} role="group" aria-label="Notes">
          {children}
        </Stack>
        {foot && (
          <>
            <Divider />
            <Stack p="sm" gap={6}>
              {foot}
            </Stack>
          </>
        )}
      </aside>
      <Modal
        opened={helping}
        onClose={() => setHelping(false)}
        title="Keys"
        size={groups.length > 5 ? 1240 : 900}
      >
        <KeyList groups={groups} />
      </Modal>
    </div>
  );
}

export function PanelSection({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section>
      <Title order={2} size="xs" c="dimmed" tt="uppercase" lts={0.4} mb={4}>
        {title}
      </Title>
      {children}
    </section>
  );
}
