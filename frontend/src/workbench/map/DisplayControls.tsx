import { Button, Group, Indicator, NativeSelect, Popover, Slider, Stack, Switch, Text } from "@mantine/core";
import { SlidersHorizontal } from "lucide-react";
import { type CSSProperties, type ReactNode, useState } from "react";
import { ActionIconButton } from "../keys/ActionButtons";
import type { Action } from "../keys/actions";
import { KeyCap } from "../keys/KeyCap";
import type { SceneView } from "../types";
import { DIALS, type Dial, type Display } from "./display";

const CHANNELS = ["Red", "Green", "Blue"];
const STRETCH: Omit<Action, "run"> = { label: "Even out the exposure", keys: ["I"] };

/** A toggle for the display's dials, and for wherever two dates are compared. */
export function StretchSwitch({ display }: { display: Display }) {
  return (
    <Group justify="space-between" wrap="nowrap">
      <Switch size="sm" label={STRETCH.label} checked={display.stretched} onChange={display.toggleStretch} />
      <KeyCap name={STRETCH.keys[0]} />
    </Group>
  );
}

/** The display's keys, and the button that opens its dials. */
export function useDisplayControls(display: Display, dials: Dial[], scene: SceneView | undefined) {
  const [opened, setOpened] = useState(false);
  const toggle: Action = { label: "Display", keys: ["D"], run: () => setOpened(!opened) };
  const turns = dials.flatMap((dial): Action[] => {
    const { label, key, step } = DIALS[dial];
    const turn = (by: number) => () => display.turn(dial, display[dial] + by);
    return [
      { label: `More ${label.toLowerCase()}`, keys: [key], repeats: true, run: turn(step) },
      { label: `Less ${label.toLowerCase()}`, keys: [`Shift+${key}`], repeats: true, run: turn(-step) },
    ];
  });
  const reset: Action = { label: "Reset the display", keys: ["0"], run: display.reset };

  const button = (
    <Popover
      opened={opened}
      onChange={setOpened}
      position="right-end"
      offset={12}
      shadow="md"
      width={280}
      withRoles={false}
    >
      <Popover.Target>
        <Indicator disabled={!display.altered} size={7} offset={6} color="orange" zIndex={1}>
          <ActionIconButton action={toggle} icon={SlidersHorizontal} pressed={opened} />
        </Indicator>
      </Popover.Target>
      <Popover.Dropdown role="dialog" aria-label="Display">
        <Stack gap="md">
          {dials.map((dial) => (
            <DialSlider key={dial} dial={dial} display={display} />
          ))}
          <StretchSwitch display={display} />
          {scene && <BandChoice scene={scene} display={display} />}
          <Button variant="default" size="xs" onClick={display.reset} rightSection={<KeyCap name="0" />}>
            Reset
          </Button>
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
  return { button, actions: [toggle, ...turns, { ...STRETCH, run: display.toggleStretch }, reset] };
}

function DialSlider({ dial, display }: { dial: Dial; display: Display }) {
  const { label, key, ...range } = DIALS[dial];
  const value = display[dial];
  return (
    <div>
      <Group gap={6} mb={4}>
        <Text size="sm">{label}</Text>
        <KeyCap name={key} />
        <Text size="sm" c="dimmed" ml="auto">
          {dial === "opacity" ? `${Math.round(value * 100)}%` : value.toFixed(1)}
        </Text>
      </Group>
      <Slider
        {...range}
        size="sm"
        label={null}
        thumbLabel={label}
        value={value}
        onChange={(to) => display.turn(dial, to)}
      />
    </div>
  );
}

/** One row for each number of bands, which is one row unless the two dates come from different sensors. */
function BandChoice({ scene, display }: { scene: SceneView; display: Display }) {
  const kinds = new Map(
    scene.dates.filter(({ bands }) => bands > 1).map((date) => [date.bands, date.rgb_bands]),
  );
  return [...kinds].map(([count, usual]) => {
    const rgb = display.bands[count] ?? usual;
    const data = Array.from({ length: count }, (_, index) => ({
      value: `${index + 1}`,
      label: `Band ${index + 1}`,
    }));
    return (
      <Group key={count} gap={6} grow wrap="nowrap">
        {CHANNELS.map((name, channel) => (
          <NativeSelect
            key={name}
            size="xs"
            label={name}
            data={data}
            value={rgb[channel]}
            onChange={(event) => display.chooseBands(count, rgb.with(channel, Number(event.target.value)))}
          />
        ))}
      </Group>
    );
  });
}

/** Gives the imagery inside it the contrast and gamma, through the variable `--imagery-filter`. */
export function Toned({ display: { contrast, gamma }, children }: { display: Display; children: ReactNode }) {
  const filters = [gamma !== 1 && "url(#gamma)", contrast !== 1 && `contrast(${contrast})`].filter(Boolean);
  const curve = { type: "gamma", exponent: 1 / gamma };
  return (
    <div style={{ height: "100%", "--imagery-filter": filters.join(" ") || "none" } as CSSProperties}>
      <svg width={0} height={0} style={{ position: "absolute" }} aria-hidden>
        <filter id="gamma" colorInterpolationFilters="sRGB">
          <feComponentTransfer>
            <feFuncR {...curve} />
            <feFuncG {...curve} />
            <feFuncB {...curve} />
          </feComponentTransfer>
        </filter>
      </svg>
      {children}
    </div>
  );
}
