import { ActionIcon, Button, Checkbox, Group, Modal, Select, Text, TextInput, Tooltip } from "@mantine/core";
import { ArrowLeftRight, Info, type LucideIcon, Pencil, Unlink } from "lucide-react";
import { useState } from "react";
import type { Project } from "@/api/types";
import { useSlices } from "@/api/usePages";
import { Aside, Card } from "@/shell/Card";
import { Form } from "@/shell/Form";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { counted, day, distance } from "@/shell/wording";
import { RemoveButton } from "../uploads/FileDrop";
import type { Plan, PlannedScene, Raster } from "./usePlan";

const PAGE = 8;

interface Props {
  plan: Plan;
  remove(files: Raster[]): void;
}

export function PlannedScenes({ kind, plan, remove }: Props & Pick<Project, "kind">) {
  const pages = useSlices(plan.scenes, PAGE);
  const [editing, setEditing] = useState<PlannedScene>();
  const file = (index: number) => (scene: PlannedScene) => {
    const raster = scene.files[index];
    return raster && <RasterFacts raster={raster} named={kind === "change"} />;
  };
  return (
    <Card title={`${counted(plan.scenes.length, kind === "change" ? "pair" : "scene")} to add`}>
      <Paged pages={pages} empty={null}>
        {(scenes) => (
          <Rows
            items={scenes}
            columns={{
              name: ({ name, site, acquired_at, refusal }) => (
                <>
                  {name}
                  <Aside size="xs">
                    {[site, acquired_at && day(acquired_at)].filter(Boolean).join(" · ")}
                  </Aside>
                  {refusal && <Aside c="red">{refusal}</Aside>}
                </>
              ),
              ...(kind === "change" ? { before: file(0), after: file(1) } : { raster: file(0) }),
              "Hold out": (scene) => (
                <Checkbox
                  aria-label={`Hold out ${scene.name}`}
                  checked={scene.heldOut ?? false}
                  onChange={(event) => plan.describe(scene, { heldOut: event.target.checked })}
                />
              ),
            }}
            actions={(scene) => (
              <>
                {kind === "change" && (
                  <>
                    <Tool Icon={ArrowLeftRight} verb="Swap the dates of" scene={scene} onClick={plan.swap} />
                    <Tool Icon={Unlink} verb="Unpair" scene={scene} onClick={plan.part} />
                  </>
                )}
                <Tool Icon={Pencil} verb="Edit" scene={scene} onClick={setEditing} />
                <RemoveButton name={scene.name} onClick={() => remove(scene.files)} />
              </>
            )}
          />
        )}
      </Paged>
      <Modal opened={editing !== undefined} onClose={() => setEditing(undefined)} title="Scene">
        {editing && <DetailsForm scene={editing} plan={plan} close={() => setEditing(undefined)} />}
      </Modal>
    </Card>
  );
}

export function UnpairedFiles({ plan, remove }: Props) {
  const { unpaired } = plan;
  const pages = useSlices(unpaired, PAGE);
  return (
    <Card title={`${counted(unpaired.length, "file")} with no other date`}>
      <Aside>These are left out unless you pair them.</Aside>
      <Paged pages={pages} empty={null}>
        {(rasters) => (
          <Rows
            items={rasters}
            columns={{
              file: (raster) => <RasterFacts raster={raster} named />,
              "Pair with": (raster) => (
                <Select
                  aria-label={`Pair ${raster.path} with`}
                  placeholder="Choose a file"
                  size="xs"
                  searchable
                  limit={50}
                  nothingFoundMessage="Drop its other date first."
                  data={unpaired.flatMap(({ id, path }) =>
                    id === raster.id ? [] : { value: String(id), label: path },
                  )}
                  onChange={(id) => {
                    const other = unpaired.find((file) => String(file.id) === id);
                    if (other) plan.pair([raster, other]);
                  }}
                />
              ),
            }}
            actions={(raster) => <RemoveButton name={raster.path} onClick={() => remove([raster])} />}
          />
        )}
      </Paged>
    </Card>
  );
}

function RasterFacts({ raster: { path, raster }, named }: { raster: Raster; named: boolean }) {
  const facts = [
    `${raster.width.toLocaleString()} × ${raster.height.toLocaleString()}`,
    !named && counted(raster.bands, "band"),
    raster.metres_per_pixel && distance(raster.metres_per_pixel),
    raster.acquired && day(raster.acquired),
  ];
  const notes = raster.notes.join(" ");
  return (
    <>
      {named && <Text size="sm">{path}</Text>}
      <Group gap={6} wrap="nowrap" c="dimmed" fz={named ? "xs" : "sm"}>
        {facts.filter(Boolean).join(" · ")}
        {notes && (
          <Tooltip label={notes} multiline maw={320} events={{ hover: true, focus: true, touch: true }}>
            <Info size={14} role="img" aria-label={notes} tabIndex={0} style={{ flex: "none" }} />
          </Tooltip>
        )}
      </Group>
    </>
  );
}

interface ToolProps {
  Icon: LucideIcon;
  verb: string;
  scene: PlannedScene;
  onClick(scene: PlannedScene): void;
}

function Tool({ Icon, verb, scene, onClick }: ToolProps) {
  const label = `${verb} ${scene.name}`;
  return (
    <ActionIcon variant="subtle" color="gray" aria-label={label} title={label} onClick={() => onClick(scene)}>
      <Icon size={16} />
    </ActionIcon>
  );
}

function DetailsForm({ scene, plan, close }: { scene: PlannedScene; plan: Plan; close(): void }) {
  return (
    <Form
      onSubmit={(fields) => {
        const date = fields.text("date");
        plan.describe(scene, {
          name: fields.text("name"),
          site: fields.text("site").trim() || undefined,
          acquired_at: date ? `${date}T00:00:00Z` : undefined,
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
        defaultValue={scene.site}
      />
      <TextInput
        name="date"
        type="date"
        label="Acquired"
        description="By default, from the metadata."
        defaultValue={scene.acquired_at?.slice(0, 10)}
      />
      <Button type="submit" ml="auto">
        Keep
      </Button>
    </Form>
  );
}
