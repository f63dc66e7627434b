import { Button, Group, Skeleton } from "@mantine/core";
import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Pages } from "@/api/usePages";
import { Empty } from "./Card";
import { Failure } from "./Failure";

interface Props<Item> {
  pages: Pages<Item>;
  empty: ReactNode;
  children(items: Item[]): ReactNode;
}

export function Paged<Item>({ pages: { items, error, previous, next }, empty, children }: Props<Item>) {
  const look = { variant: "default", size: "xs" };
  return (
    <>
      <Failure error={error} />
      {!items && !error && <Skeleton h={96} aria-busy />}
      {items && (items.length > 0 ? children(items) : <Empty>{empty}</Empty>)}
      {(previous || next) && (
        <Group gap="xs" justify="flex-end">
          <Button {...look} disabled={!previous} onClick={previous} leftSection={<ChevronLeft size={14} />}>
            Previous
          </Button>
          <Button {...look} disabled={!next} onClick={next} rightSection={<ChevronRight size={14} />}>
            Next
          </Button>
        </Group>
      )}
    </>
  );
}
