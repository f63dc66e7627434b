import { Group, Table, VisuallyHidden } from "@mantine/core";
import type { Key, ReactNode } from "react";
import classes from "./Rows.module.css";
import { sentenceCase } from "./wording";

interface Props<Item> {
  items: Item[];
  /** Each heading, and what a row shows under it. */
  columns: Record<string, (item: NoInfer<Item>) => ReactNode>;
  actions?: false | ((item: Item) => ReactNode);
}

export function Rows<Item extends { id: Key }>({ items, columns, actions }: Props<Item>) {
  return (
    <div className={classes.rows}>
      <Table verticalSpacing={6}>
        <Table.Thead>
          <Table.Tr>
            {Object.keys(columns).map((heading) => (
              <Table.Th key={heading}>{sentenceCase(heading)}</Table.Th>
            ))}
            {actions && (
              <Table.Th>
                <VisuallyHidden>Actions</VisuallyHidden>
              </Table.Th>
            )}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {items.map((item) => (
            <Table.Tr key={item.id}>
              {Object.entries(columns).map(([heading, cell]) => (
                <Table.Td key={heading}>{cell(item)}</Table.Td>
              ))}
              {actions && (
                <Table.Td>
                  <Group gap={4} justify="flex-end" wrap="nowrap">
                    {actions(item)}
                  </Group>
                </Table.Td>
              )}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}
