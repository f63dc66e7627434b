import { Button, type ButtonProps, Group, Modal, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";
import type { Reply } from "@/api/client";
import { useChange } from "@/api/useChange";
import { Failure } from "./Failure";
import { type Fields, Form } from "./Form";

interface Props<Body> {
  /** The text of the button that opens it. */
  opener: string;
  look?: ButtonProps;
  title: string;
  confirm: string;
  destructive?: boolean;
  request(fields: Fields): Reply<Body>;
  /** Shown in place of the form once it has succeeded. Without it, the dialog closes. */
  outcome?(body: Body): ReactNode;
  children: ReactNode;
}

export const IN_ROW: ButtonProps = { variant: "subtle", size: "compact-sm" };
export const IN_HEADING: ButtonProps = { variant: "default", size: "xs" };
export const MAIN: ButtonProps = { size: "xs" };

export function FormDialog<Body>({ opener, look = IN_HEADING, title, ...contents }: Props<Body>) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button {...look} onClick={open}>
        {opener}
      </Button>
      <Modal opened={opened} onClose={close} title={title}>
        <Contents {...contents} close={close} />
      </Modal>
    </>
  );
}

type ContentsProps<Body> = Omit<Props<Body>, "opener" | "title"> & { close(): void };

function Contents<Body>({ confirm, destructive, request, outcome, children, close }: ContentsProps<Body>) {
  const change = useChange(request);
  if (outcome && change.isSuccess) {
    return (
      <Stack role="status">
        {outcome(change.data)}
        <Button ml="auto" onClick={close} autoFocus>
          Done
        </Button>
      </Stack>
    );
  }
  return (
    <Form onSubmit={(fields) => change.mutate(fields, { onSuccess: outcome ? undefined : close })}>
      {children}
      <Failure error={change.error} />
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={close}>
          Cancel
        </Button>
        <Button type="submit" color={destructive ? "red.9" : undefined} loading={change.isPending}>
          {confirm}
        </Button>
      </Group>
    </Form>
  );
}
