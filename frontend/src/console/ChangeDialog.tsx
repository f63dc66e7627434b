import { Button, Group, Modal, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";
import type { bodyOf } from "@/api/client";
import type { Project } from "@/api/types";
import { Failure } from "@/shell/Failure";
import { useProjectChange } from "./queries";

interface Props {
  project: Project;
  /** The text of the button that opens it. */
  opener: string;
  title: string;
  confirm: string;
  /** Gets the text of the form's field with a given name. */
  request(field: (name: string) => string): Parameters<typeof bodyOf>[0];
  children: ReactNode;
}

/** A button that only admins see, and the form it opens. */
export function ChangeDialog({ project, opener, title, confirm, request, children }: Props) {
  const [opened, { open, close }] = useDisclosure();
  const change = useProjectChange(project.id, (form: FormData) =>
    request((name) => String(form.get(name) ?? "").trim()),
  );
  if (project.role !== "admin") return null;
  return (
    <>
      <Button variant="subtle" size="compact-sm" onClick={open}>
        {opener}
      </Button>
      <Modal opened={opened} onClose={close} onExitTransitionEnd={change.reset} title={title}>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            change.mutate(new FormData(event.currentTarget), { onSuccess: close });
          }}
        >
          <Stack>
            {children}
            <Failure error={change.error} />
            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={close}>
                Cancel
              </Button>
              <Button type="submit" loading={change.isPending}>
                {confirm}
              </Button>
            </Group>
          </Stack>
        </form>
      </Modal>
    </>
  );
}
