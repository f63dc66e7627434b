import { Button, TextInput } from "@mantine/core";
import { Form } from "@/shell/Form";
import type { Plan, PlannedScene } from "./usePlan";

/** For a field of three band numbers, or one. */
export const BAND_NUMBERS = {
  pattern: String.raw`\s*\d{1,2}([, ]+\d{1,2}[, ]+\d{1,2})?\s*`,
  title: "Three band numbers, such as 3,2,1, or one for grey.",
};

export function bandsIn(text: string): number[] | undefined {
  return text.match(/\d+/g)?.map(Number);
}

export function SceneDetails({ scene, plan, close }: { scene: PlannedScene; plan: Plan; close(): void }) {
  const labels = scene.dates.length === 2 ? ["Bands of before", "Bands of after"] : ["Bands"];
  return (
    <Form
      onSubmit={(fields) => {
        const date = fields.text("date");
        plan.describe(scene, {
          name: fields.text("name"),
          site: fields.text("site").trim() || undefined,
          acquired_at: date ? `${date}T00:00:00Z` : undefined,
          bands: Object.fromEntries(
            scene.dates.map(({ path }, index) => [path, bandsIn(fields.text(`bands${index}`))]),
          ),
          refusal: undefined,
        });
        close();
      }}
    >
      <TextInput
        name="name"
        label="Name"
        description="Imported labels are matched to it."
        defaultValue={scene.name}
        required
        data-autofocus
      />
      <TextInput
        name="site"
        label="Site"
        description="Scenes of one site are held out together."
        placeholder="From the footprint"
        defaultValue={scene.site ?? ""}
      />
      <TextInput
        name="date"
        type="date"
        label="Acquired"
        description="By default, from the metadata."
        defaultValue={scene.acquired_at?.slice(0, 10)}
      />
      {scene.dates.map(({ path, raster }, index) => (
        <TextInput
          {...BAND_NUMBERS}
          key={path}
          name={`bands${index}`}
          label={labels[index]}
          description={`Of its ${raster.bands}: those shown as red, green and blue, or one as grey.`}
          placeholder={[...new Set(raster.rgb_bands)].join(",")}
          defaultValue={scene.bands?.[path]?.join(",")}
        />
      ))}
      <Button type="submit" ml="auto">
        Keep
      </Button>
    </Form>
  );
}
