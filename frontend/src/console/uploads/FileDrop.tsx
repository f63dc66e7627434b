import { ActionIcon, Button, FileButton, Group, Progress, Stack, Text } from "@mantine/core";
import { TriangleAlert, Upload, X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Aside } from "@/shell/Card";
import { IN_HEADING, IN_ROW } from "@/shell/FormDialog";
import { counted, fileSize } from "@/shell/wording";
import { useStore } from "@/state/Store";
import { DropTarget, type Picked } from "./DropTarget";
import type { Transfer, Uploads } from "./Uploads";

const FEW = 5;

interface Props {
  uploads: Uploads;
  disabled?: boolean;
  /** What to drop. */
  children: ReactNode;
}

/** Takes files and folders, and lists those that are on their way or have failed. */
export function FileDrop({ uploads, disabled, children }: Props) {
  const { transfers } = useStore(uploads);
  const failed = transfers.filter(({ cause }) => cause);
  const coming = transfers.filter(({ state }) => state === "waiting" || state === "sending");
  const row = (transfer: Transfer) => (
    <TransferRow
      key={transfer.key}
      transfer={transfer}
      remove={() => uploads.remove(({ key }) => key === transfer.key)}
    />
  );
  return (
    <Stack gap="xs">
      <DropTarget onDrop={disabled ? undefined : uploads.add}>
        <Stack align="center" ta="center" gap="xs" py={transfers.length > 0 ? 0 : 64}>
          {transfers.length === 0 && <Upload size={28} color="var(--chart-line)" />}
          <Aside maw={620}>{children}</Aside>
          <Group gap="xs">
            <Chooser add={uploads.add} disabled={disabled} />
            <Chooser add={uploads.add} disabled={disabled} folder />
          </Group>
        </Stack>
      </DropTarget>
      {coming.slice(0, FEW).map(row)}
      {coming.length > FEW && (
        <Group justify="space-between">
          <Aside>{counted(coming.length - FEW, "more file")} waiting.</Aside>
          <Button {...IN_ROW} onClick={() => uploads.remove((transfer) => coming.includes(transfer))}>
            Stop sending
          </Button>
        </Group>
      )}
      {failed.length > 0 && (
        <>
          <Group gap="xs">
            <Text size="sm" fw={600} mr="auto" role="status">
              {counted(failed.length, "file")} left out
            </Text>
            {failed.some(({ state }) => state === "interrupted") && (
              <Button {...IN_ROW} onClick={() => uploads.retryInterrupted()}>
                Send again
              </Button>
            )}
            <Button {...IN_ROW} onClick={() => uploads.remove((transfer) => failed.includes(transfer))}>
              Dismiss all
            </Button>
          </Group>
          <Stack gap={4} mah={180} style={{ overflowY: "auto" }}>
            {failed.map(row)}
          </Stack>
        </>
      )}
    </Stack>
  );
}

function Chooser({
  add,
  disabled,
  folder,
}: {
  add(picked: Picked[]): void;
  disabled?: boolean;
  folder?: boolean;
}) {
  const reset = useRef<() => void>(null);
  return (
    <FileButton
      multiple
      resetRef={reset}
      inputProps={folder ? ({ webkitdirectory: "" } as object) : undefined}
      onChange={(files) => {
        add(files.map((file) => ({ file, path: file.webkitRelativePath || file.name })));
        reset.current?.(); // or the same file could not be chosen again
      }}
    >
      {(opens) => (
        <Button {...IN_HEADING} {...opens} disabled={disabled}>
          {folder ? "Choose a folder" : "Choose files"}
        </Button>
      )}
    </FileButton>
  );
}

function TransferRow({ transfer, remove }: { transfer: Transfer; remove(): void }) {
  const { path, file, sent, cause } = transfer;
  return (
    <Group gap="xs" wrap="nowrap">
      {cause ? (
        <>
          <TriangleAlert size={16} color="var(--mantine-color-red-text)" style={{ flex: "none" }} />
          <Text size="sm" flex={1} miw={0}>
            {cause.includes(file.name) ? cause : `${path}: ${cause}`}
          </Text>
        </>
      ) : (
        <>
          <Text size="sm" flex={1} truncate>
            {path}
          </Text>
          <Aside size="xs">{fileSize(file.size)}</Aside>
          <Progress value={100 * sent} size="sm" w={160} aria-label={`Sending ${path}`} />
        </>
      )}
      <RemoveButton name={path} onClick={remove} />
    </Group>
  );
}

export function RemoveButton({ name, onClick }: { name: string; onClick(): void }) {
  return (
    <ActionIcon variant="subtle" color="gray" aria-label={`Remove ${name}`} title="Remove" onClick={onClick}>
      <X size={16} />
    </ActionIcon>
  );
}
