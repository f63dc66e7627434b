import { Table, Text } from "@mantine/core";
import type { Status } from "@/api/types";
import { counted } from "@/shell/wording";
import { Aside, Card } from "./Card";

export function ScenesCard({ status: { scenes, tiles } }: { status: Status }) {
  const row = (name: string, role: "pool" | "evaluation") => [
    name,
    counted(scenes[role], "scene"),
    counted(tiles[role], "tile"),
  ];
  return (
    <Card title="Scenes">
      <Table
        horizontalSpacing={0}
        verticalSpacing={4}
        data={{ body: [row("Pool", "pool"), row("Evaluation", "evaluation")] }}
      />
      {scenes.ingesting > 0 && <Aside>Ingesting {counted(scenes.ingesting, "scene")}.</Aside>}
      {scenes.failed > 0 && (
        <Text size="sm" c="red">
          {counted(scenes.failed, "scene")} could not be ingested. The jobs say why.
        </Text>
      )}
    </Card>
  );
}
