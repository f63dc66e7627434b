import { ActionIcon, Checkbox, Group, Modal, Select, Text, Tooltip } from "@mantine/core";
import { ArrowLeftRight, Info, type LucideIcon, Pencil, Unlink } from "lucide-react";
import { useState } from "react";
import type { Project } from "@/api/types";
import { useSlices } from "@/api/usePages";
import { Aside, Card } from "@/shell/Card";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { counted, day, distance } from "@/shell/wording";
import { RemoveButton } from "../uploads/FileDrop";
import { SceneDetails } from "./SceneDetails";
import { filesOf, type Plan, type PlannedDate, type PlannedScene } from "./usePlan";

const PAGE = 8;

interface Props {
  plan: Plan;
  remove(paths: string[]): void;
}

export function PlannedScenes({
  kind,
  plan,
  drop,
}: {
  kind: Project["kind"];
  plan: Plan;
  drop(scenes: PlannedScene[]): void;
}) {
  const pages = useSlices(plan.scenes, PAGE);
  const [editing, setEditing] = useState<PlannedScene>();
  const file = (index: number) => (scene: PlannedScene) => {
    const date = scene.dates[index];
    return date && <DateFacts date={date} named={kind === "change"} bands={scene.bands?.[date.path]} />;
  };
  return (
    <Card title={`${counted(plan.scenes.length, kind === "change" ? "pair" : "scene")} to add`}>
      <Paged pages={pages} empty={null}>
        {(scenes) => (
          <Rows
            items={scenes}
            columns={{
              name: ({ name, site, acquired_at, refusal, paired_by }) => (
                <>
                  {name}
                  <Aside size="xs">
                    {[
                      site,
                      acquired_at && day(acquired_at),
                      paired_by === "footprint" && "paired by footprint",
                    ]
                      .filter(Boolean)
                      .join(" · ")}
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
                <RemoveButton name={scene.name} onClick={() => drop([scene])} />
              </>
            )}
          />
        )}
      </Paged>
      <Modal opened={editing !== undefined} onClose={() => setEditing(undefined)} title="Scene">
        {editing && <SceneDetails scene={editing} plan={plan} close={() => setEditing(undefined)} />}
      </Modal>
    </Card>
  );
}

export function UnpairedFiles({ plan, remove }: Props) {
  const { unpaired } = plan;
  const pages = useSlices(
    unpaired.map((date) => ({ ...date, id: date.path })),
    PAGE,
  );
  const dates = new Map(
    [...unpaired, ...plan.scenes.flatMap((scene) => scene.dates)].map((date) => [date.path, date]),
  );
  return (
    <Card title={`${counted(unpaired.length, "file")} with no other date`}>
      <Aside>These are left out unless you pair them.</Aside>
      <Paged pages={pages} empty={null}>
        {(items) => (
          <Rows
            items={items}
            columns={{
              file: (date) => <DateFacts date={date} named />,
              "Pair with": (date) => (
                <Select
                  aria-label={`Pair ${date.path} with`}
                  placeholder="Choose a file"
                  size="xs"
                  searchable
                  limit={50}
                  nothingFoundMessage="Drop its other date first."
                  data={[...dates.keys()].filter((path) => path !== date.path)}
                  onChange={(path) => {
                    const other = dates.get(path ?? "");
                    if (other) plan.join([date, other]);
                  }}
                />
              ),
            }}
            actions={(date) => <RemoveButton name={date.path} onClick={() => remove(filesOf([date]))} />}
          />
        )}
      </Paged>
    </Card>
  );
}

function DateFacts({ date, named, bands }: { date: PlannedDate; named: boolean; bands?: number[] }) {
  const { path, raster, parts, pan, sidecars } = date;
  const facts = [
    `${raster.width.toLocaleString()} × ${raster.height.toLocaleString()}`,
    bands ? `bands ${bands.join(",")}` : !named && counted(raster.bands, "band"),
    raster.metres_per_pixel && distance(raster.metres_per_pixel),
    raster.acquired && day(raster.acquired),
    parts.length > 1 && counted(parts.length, "part"),
    pan.length > 0 && "pansharpened",
    sidecars.length > 0 && counted(sidecars.length, "sidecar"),
  ];
  const files = filesOf([date]).map((file) => file.slice(file.lastIndexOf("/") + 1));
  const madeOf = `It is made of ${files.slice(0, PAGE).join(", ")}${files.length > PAGE ? " and more" : ""}.`;
  const notes = [...(files.length > 1 ? [madeOf] : []), ...raster.notes].join(" ");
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
