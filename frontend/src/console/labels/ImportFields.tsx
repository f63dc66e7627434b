import { Checkbox, Radio, Stack, TagsInput, TextInput } from "@mantine/core";
import type { Project } from "@/api/types";
import { Disclosure } from "@/shell/Disclosure";
import { Options } from "@/shell/Options";
import type { ImportRequest } from "./useDryRun";

export type ImportSettings = Partial<ImportRequest>;

const COMPLETENESS: Record<Project["kind"], [string, string]> = {
  objects: [
    "They mark every object in their scenes. The rest trains as background.",
    "They may miss some. Their objects are added, and the tiles stay unlabelled.",
  ],
  change: [
    "They mark every change in their scenes. The other tiles are unchanged.",
    "They may miss some. Only the tiles that they answer for are labelled.",
  ],
};

interface Props {
  project: Project;
  settings: ImportSettings;
  change(changes: ImportSettings): void;
}

export function ImportFields({ project, settings, change }: Props) {
  const [whole, partial] = COMPLETENESS[project.kind];
  return (
    <>
      <Radio.Group
        label="The labels are"
        required
        value={String(settings.complete)}
        onChange={(value) => change({ complete: value === "true" })}
      >
        <Stack gap="xs" mt={6}>
          <Radio value="true" label="Complete" description={whole} />
          <Radio value="false" label="Incomplete" description={partial} />
        </Stack>
      </Radio.Group>
      <Options
        label="Tiles"
        value={settings.only ?? ""}
        onChange={(only) => change({ only: only || null })}
        of={{
          "": "All in the matching scenes",
          evaluation: "Only evaluation tiles",
          pool: "Only pool tiles",
        }}
      />
      <Disclosure summary="Scenes, CRS and boxes">
        <Stack gap="sm">
          <TagsInput
            label="Only these scenes"
            description="Type a name and press Enter."
            splitChars={[]}
            value={settings.scenes}
            onChange={(scenes) => change({ scenes })}
          />
          <Checkbox
            label="The labels hold for every date"
            description="As buildings do, and aircraft do not."
            onChange={({ target }) => change({ every_date: target.checked })}
          />
          <TextInput
            label="CRS"
            placeholder="As the files say"
            description="Such as EPSG:32631, or pixels."
            onBlur={({ target }) => change({ crs: target.value.trim() || undefined })}
          />
          <TextInput
            label="Property with the category"
            placeholder="class, category or label"
            onBlur={({ target }) => change({ class_property: target.value.trim() || undefined })}
          />
          {project.kind === "objects" && (
            <Checkbox
              label="The polygons are only boxes"
              onChange={({ target }) => change({ as_boxes: target.checked })}
            />
          )}
        </Stack>
      </Disclosure>
    </>
  );
}
