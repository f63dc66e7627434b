import { Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import type { Bench } from "../useBench";

export function PanelSection({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section>
      <Title order={2} size="xs" c="dimmed" tt="uppercase" lts={0.4} mb={6}>
        {title}
      </Title>
      {children}
    </section>
  );
}

export function TileNotes({ bench: { project, lease } }: { bench: Bench }) {
  return (
    <>
      {project.guide && (
        <PanelSection title="Guide">
          <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
            {project.guide}
          </Text>
        </PanelSection>
      )}
      {lease && (
        <PanelSection title="Why this tile">
          <Text size="sm">{lease.reason}</Text>
          <Text size="xs" c="dimmed" mt={6}>
            {lease.scene.name}, at x {lease.tile.x}, y {lease.tile.y}
          </Text>
        </PanelSection>
      )}
    </>
  );
}
