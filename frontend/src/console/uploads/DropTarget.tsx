import { Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import classes from "./DropTarget.module.css";

export interface Picked {
  file: File;
  /** With the folders that it was picked in. */
  path: string;
}

async function filesUnder(entry: FileSystemEntry): Promise<Picked[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const entries: FileSystemEntry[] = [];
  // A large folder is listed in parts.
  for (;;) {
    const part = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (part.length === 0) return (await Promise.all(entries.map(filesUnder))).flat();
    entries.push(...part);
  }
}

/** Takes drops anywhere on the page: one that missed would make the browser open the file instead. */
export function DropTarget({ onDrop, children }: { onDrop?(picked: Picked[]): void; children: ReactNode }) {
  const [over, setOver] = useState(false);
  const [unread, setUnread] = useState<string>();
  useWindowEvent("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(onDrop !== undefined);
  });
  useWindowEvent("dragleave", () => setOver(false));
  useWindowEvent("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(false);
    setUnread(undefined);
    const entries = [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
    for (const entry of entries) filesUnder(entry).then(onDrop, () => setUnread(entry.name));
  });
  return (
    <div className={classes.target} data-over={over || undefined}>
      {children}
      {unread && (
        <Text size="sm" c="red" ta="center" mt="xs" role="alert">
          The browser could not read {unread}. Check that it is still there and that you may open it.
        </Text>
      )}
    </div>
  );
}
