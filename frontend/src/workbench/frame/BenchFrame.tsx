import { Divider, Modal, Paper, Stack } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { ActionButton } from "../keys/ActionButtons";
import { type Action, type ActionGroup, useActionKeys } from "../keys/actions";
import { KeyList } from "../keys/KeyList";
import { ScenePanes } from "../map/ScenePanes";
import { ViewButtons, viewActions } from "../map/ViewControls";
import type { Bench } from "../useBench";
import classes from "./BenchFrame.module.css";
import { BenchHeader } from "./BenchHeader";
import { EmptyQueue } from "./EmptyQueue";
import { Notices } from "./Notices";
import { SkipReasons, skipActions } from "./SkipReasons";
import { TileNotes } from "./TileNotes";

interface Props {
  bench: Bench;
  answers: Action[];
  /** Marks the first answer as the usual one. */
  firstAnswerLeads?: boolean;
  /** Further actions of this kind of project. */
  groups?: ActionGroup[];
  toolbar?: ReactNode;
  /** Goes at the top of the side panel. */
  children?: ReactNode;
}

/** Everything that the two kinds of workbench share: the layout, skipping, the view and the keys. */
export function BenchFrame({
  bench,
  answers: given,
  firstAnswerLeads,
  groups = [],
  toolbar,
  children,
}: Props) {
  const { lease, ready } = bench;
  const [helping, setHelping] = useState(false);
  // Names its tile, so that a reason cannot be given to a tile that has replaced it.
  const [skippingTileId, setSkippingTileId] = useState<number>();
  const skipping = lease !== null && lease.tile.id === skippingTileId;
  const stopSkipping = () => setSkippingTileId(undefined);

  // Not drawn as disabled while imagery loads, or the buttons would flicker at every tile.
  const answers = given.map((action) => ({ ...action, disabled: !lease, run: () => ready && action.run() }));
  const skip: Action = {
    label: "Skip…",
    keys: ["S"],
    disabled: !lease,
    run: () => setSkippingTileId(lease?.tile.id),
  };
  const help: Action = { label: "List the keys", keys: ["?"], run: () => setHelping(!helping) };
  const reasons = skipActions(bench, stopSkipping);
  const viewing = viewActions(bench.view);
  const allGroups: ActionGroup[] = [
    { title: "Answer", actions: [...answers, skip] },
    ...groups,
    {
      title: "View",
      actions: [...Object.values(viewing), help],
      gestures: [
        ["Wheel", "Zoom"],
        [toolbar ? "Right-drag, or Space and drag" : "Drag", "Pan"],
      ],
    },
  ];
  useActionKeys(helping ? [help] : skipping ? reasons : allGroups.flatMap((group) => group.actions));

  return (
    <div className={classes.frame}>
      <BenchHeader bench={bench} help={help} />
      <main className={classes.stage} data-tile={lease?.tile.id} aria-busy={!ready}>
        <ScenePanes view={bench.view} />
        {lease ? (
          <Paper
            className={classes.toolbar}
            shadow="md"
            withBorder
            role="toolbar"
            aria-orientation="vertical"
          >
            {toolbar}
            <ViewButtons actions={viewing} />
          </Paper>
        ) : (
          <EmptyQueue bench={bench} />
        )}
        <Notices bench={bench} />
      </main>
      <aside className={classes.panel}>
        <Stack className={classes.notes} p="md" gap="lg">
          {children}
          <TileNotes bench={bench} />
        </Stack>
        <Divider />
        <Stack p="md" gap="xs">
          {skipping ? (
            <SkipReasons bench={bench} actions={reasons} />
          ) : (
            <>
              {answers.map((action, index) => (
                <ActionButton
                  key={action.keys[0]}
                  action={action}
                  variant={firstAnswerLeads && index === 0 ? "filled" : "default"}
                />
              ))}
              <ActionButton action={skip} variant="subtle" color="gray" />
            </>
          )}
        </Stack>
      </aside>
      <Modal
        opened={helping}
        onClose={() => setHelping(false)}
        title="Keys"
        size={groups.length ? 1060 : 720}
      >
        <KeyList groups={allGroups} />
      </Modal>
    </div>
  );
}
