import { Button, Group, Menu, NumberInput, Text } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import { api, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { Aside } from "@/shell/Card";
import { WHOLE_NUMBER } from "@/shell/Form";
import { FormDialog, IN_HEADING } from "@/shell/FormDialog";
import { WatchedJob } from "../jobs/WatchedJob";
import type { Standing } from "../pages";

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

export function SuggestDialog({ project, status }: Standing) {
  const percent = { required: true, allowNegative: false, max: 99 };
  return (
    <FormDialog
      opener="Suggest"
      title="Suggest labels"
      confirm="Suggest"
      request={(fields) =>
        api.POST("/api/v1/projects/{project_id}/suggestions", {
          ...inProject(project.id),
          body: {
            count: fields.number("count"),
            difference: fields.number("difference") / 100,
            share: fields.number("share") / 100,
          },
        })
      }
      outcome={(job) => <WatchedJob project={project} job={job} />}
    >
      <Aside>
        Labels the queue's next tiles by how much their grey differs between the dates. These labels are
        machine-made: they train the model, spend no budget, and yield to any other label.
      </Aside>
      <NumberInput
        {...WHOLE_NUMBER}
        name="count"
        label="Tiles"
        min={1}
        defaultValue={status.budget.batch}
        data-autofocus
      />
      <Group grow align="flex-end">
        <NumberInput
          {...percent}
          name="difference"
          label="A pixel differs by"
          description="Percent of the range of grey"
          defaultValue={2}
        />
        <NumberInput
          {...percent}
          name="share"
          label="A tile has changed at"
          description="Percent of its pixels"
          defaultValue={10}
        />
      </Group>
    </FormDialog>
  );
}
