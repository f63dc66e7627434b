import { Box, Table } from "@mantine/core";
import type { ReactNode } from "react";

/** Keeps a long history from pushing the rest of the page away. */
export function ScrollingTable({
  label,
  head,
  body,
}: {
  label: string;
  head: string[];
  body: ReactNode[][];
}) {
  return (
    <Box mah={230} style={{ overflow: "auto" }} tabIndex={0} role="group" aria-label={label}>
      <Table stickyHeader verticalSpacing={6} data={{ head, body }} styles={{ th: { fontWeight: 600 } }} />
    </Box>
  );
}
