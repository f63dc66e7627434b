import { Button, Menu, Text } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import type { Project } from "@/api/types";
import { Aside } from "@/shell/Card";
import { IN_HEADING } from "@/shell/FormDialog";

const LAYERS = {
  objects: ["Objects as GeoJSON", "Each outline once, with its class."],
  tiles: ["Tiles as GeoJSON", "Each labelled tile, with its answer."],
};

export function ExportMenu({ project }: { project: Project }) {
  const layers = Object.entries(LAYERS).filter(([layer]) => project.kind === "objects" || layer === "tiles");
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button {...IN_HEADING} rightSection={<ChevronDown size={14} />}>
          Export
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {layers.map(([layer, [name, contents]]) => (
          <Menu.Item
            key={layer}
            component="a"
            href={`/api/v1/projects/${project.id}/labels.geojson?layer=${layer}`}
            download
          >
            <Text size="sm">{name}</Text>
            <Aside size="xs">{contents}</Aside>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
