import { Button, Menu, Modal, Text } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import { api, inProject } from "@/api/client";
import type { components } from "@/api/schema";
import type { Project } from "@/api/types";
import { useChange } from "@/api/useChange";
import { Aside } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { IN_HEADING } from "@/shell/FormDialog";
import { WatchedJob } from "../jobs/WatchedJob";

type Format = components["schemas"]["ExportIn"]["format"];

interface Choice {
  name: string;
  contents: string;
  outlines?: boolean;
}

/** The server streams these at once. */
const LAYERS: Record<string, Choice> = {
  objects: { name: "Objects as GeoJSON", contents: "Each outline once, with its class.", outlines: true },
  tiles: { name: "Tiles as GeoJSON", contents: "Each labelled tile, with its answer." },
};

/** A job makes these. */
const FORMATS: Record<string, (Choice & { format: Format })[]> = {
  "For a GIS or a spreadsheet": [
    { format: "geopackage", name: "GeoPackage", contents: "All the labels, with who made them and when." },
    { format: "masks", name: "Scene masks", contents: "A GeoTIFF for each scene." },
    { format: "csv", name: "CSV", contents: "A row for each labelled tile." },
  ],
  "For training, with tile images": [
    { format: "coco", name: "COCO", contents: "Split into train and val.", outlines: true },
    { format: "yolo", name: "YOLO segmentation", contents: "With its data.yaml.", outlines: true },
    { format: "tile-masks", name: "Tile masks", contents: "GeoTIFFs with every band, and a mask for each." },
    { format: "stac", name: "STAC", contents: "A collection with the label extension." },
  ],
};

export function ExportMenu({ project }: { project: Project }) {
  const start = useChange((format: Format) =>
    api.POST("/api/v1/projects/{project_id}/exports", { ...inProject(project.id), body: { format } }),
  );
  const applies = ({ outlines }: Choice) => project.kind === "objects" || !outlines;
  const streamed = Object.entries(LAYERS)
    .filter(([, choice]) => applies(choice))
    .map(([layer, choice]) => (
      <Menu.Item
        key={layer}
        component="a"
        href={`/api/v1/projects/${project.id}/labels.geojson?layer=${layer}`}
        download
      >
        <Words {...choice} />
      </Menu.Item>
    ));
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button {...IN_HEADING} loading={start.isPending} rightSection={<ChevronDown size={14} />}>
            Export
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {Object.entries(FORMATS).map(([use, choices], place) => (
            <div key={use}>
              <Menu.Label>{use}</Menu.Label>
              {place === 0 && streamed}
              {choices.filter(applies).map((choice) => (
                <Menu.Item key={choice.format} onClick={() => start.mutate(choice.format)}>
                  <Words {...choice} />
                </Menu.Item>
              ))}
            </div>
          ))}
        </Menu.Dropdown>
      </Menu>
      <Modal opened={start.isSuccess || start.isError} onClose={start.reset} title="Export the labels">
        <Failure error={start.error} />
        {start.data && (
          <>
            <WatchedJob key={start.data.id} project={project} job={start.data} />
            <Aside size="xs" mt="sm">
              The file stays on the Jobs page for a week.
            </Aside>
          </>
        )}
      </Modal>
    </>
  );
}

function Words({ name, contents }: Choice) {
  return (
    <>
      <Text size="sm">{name}</Text>
      <Aside size="xs">{contents}</Aside>
    </>
  );
}
