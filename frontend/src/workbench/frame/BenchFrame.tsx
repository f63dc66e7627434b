import { Badge, Divider, Group, Progress, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Round } from "@/api/types";
import { ActionButton } from "../keys/ActionButtons";
import type { Action, ActionGroup } from "../keys/actions";
import { Toned, useDisplayControls } from "../map/DisplayControls";
import type { Dial } from "../map/display";
import { ReviewNotes } from "../review/ReviewNotes";
import { SendBack } from "../review/SendBack";
import { caseOf, type TileView, type Verdict } from "../types";
import { type Bench, idsOf } from "../useBench";
import { EmptyQueue } from "./EmptyQueue";
import { Frame } from "./Frame";
import { NavigationButtons, useNavigation } from "./Navigation";
import { Notices } from "./Notices";
import { SimilarTiles } from "./SimilarTiles";
import { SkipReasons, skipActions } from "./SkipReasons";
import { TileNotes } from "./TileNotes";

export interface AnswerAction extends Action {
  /** Marked as the one to press. */
  usual?: boolean;
}

type Question = "skip" | "similar" | "sending back";

interface Props {
  bench: Bench;
  /** Whether the analyst can see the tiles, and so may answer them. */
  ready: boolean;
  failing: boolean;
  /** The tile that a skip and the notes are about, where several are shown. */
  focused?: TileView;
  answers: AnswerAction[];
  /** For a skip, and in a review for sending back or taking the rival. By default, submitted at once. */
  onSkip?(verdict: Verdict): void;
  skipWarning?: string;
  /** Further actions of this kind of project. */
  groups: ActionGroup[];
  viewing?: { group: ActionGroup; buttons: ReactNode };
  rail: ReactNode;
  stage: ReactNode;
  /** Goes at the top of the side panel. */
  children?: ReactNode;
}

/** What every way of labelling shares: answering, skipping, going back, the display and the notes. */
export function BenchFrame(props: Props) {
  const { bench, ready, viewing, focused = bench.shown[0] } = props;
  const { project, display, visit, queue } = bench;
  // A question names its tile, so that it cannot be put to one that has replaced it.
  const [asking, setAsking] = useState<{ about: Question; tileId: number | undefined }>();
  const about = focused && asking?.tileId === focused.tile.id ? asking?.about : undefined;
  const ask = (about: Question) => () => setAsking({ about, tileId: focused?.tile.id });
  const close = () => setAsking(undefined);

  // Not drawn as disabled while imagery loads, or the buttons would flicker at every tile.
  const answers = props.answers.map((action) => ({
    ...action,
    disabled: !focused,
    run: () => ready && action.run(),
  }));
  const skip: Action = { label: "Skip…", keys: ["S"], disabled: !focused, run: ask("skip") };
  const say = props.onSkip ?? ((verdict: Verdict) => bench.submit([verdict]));
  const reasons = skipActions(project, close, say);
  const rival = caseOf(focused)?.rival;
  const take: Action = {
    label: "Take the other answer",
    keys: ["Shift+Enter"],
    run: () =>
      ready && rival && say({ answer: rival.answer, skip_reason: rival.skip_reason, takesRival: true }),
  };
  const sendBack: Action = {
    label: "Send back…",
    keys: ["Shift+S"],
    disabled: !focused,
    run: ask("sending back"),
  };
  const others = [...(rival ? [take] : []), ...(bench.reviewing ? [sendBack] : []), skip];
  const navigation = useNavigation(bench, focused, ask("similar"));
  const dials: Dial[] = project.kind === "objects" ? ["contrast", "gamma", "opacity"] : ["contrast", "gamma"];
  const displaying = useDisplayControls(display, dials, focused?.scene);
  const round = queue.state.offered?.round;

  return (
    <Frame
      project={project}
      place={bench.reviewing ? "review" : visit && !visit.fromQueue ? "scenes" : "queue"}
      progress={
        focused?.tile.role === "evaluation" ? (
          <Badge size="lg">Evaluation tile: not part of the round</Badge>
        ) : (
          round && <RoundProgress round={round} />
        )
      }
      groups={[
        { title: "Answer", actions: [...answers, ...others] },
        { title: "Go to", actions: Object.values(navigation) },
        ...props.groups,
        ...(viewing ? [viewing.group] : []),
        { title: "Display", actions: displaying.actions },
      ]}
      question={about && (about === "skip" ? reasons : [])}
      rail={
        <>
          {props.rail}
          <Divider mt="auto" color="transparent" />
          {displaying.button}
          {viewing?.buttons}
        </>
      }
      stageProps={{ "aria-busy": !ready, ...{ "data-tiles": idsOf(bench.shown) } }}
      stage={
        <>
          <Toned display={display}>{props.stage}</Toned>
          {!focused && <EmptyQueue bench={bench} />}
          <Notices bench={bench} failing={props.failing} />
          {about === "similar" && focused && <SimilarTiles bench={bench} like={focused} close={close} />}
        </>
      }
      foot={
        about === "skip" ? (
          <SkipReasons actions={reasons} warning={props.skipWarning} />
        ) : about === "sending back" && focused?.label ? (
          <SendBack label={focused.label} close={close} send={say} />
        ) : (
          <>
            {answers.map((action) => (
              <ActionButton
                key={action.keys[0]}
                action={action}
                variant={action.usual ? "filled" : "default"}
              />
            ))}
            {others.map((action) => (
              <ActionButton key={action.keys[0]} action={action} />
            ))}
            <NavigationButtons actions={navigation} lastAnswer={bench.lastAnswer} />
          </>
        )
      }
    >
      {focused && <ReviewNotes view={focused} />}
      {props.children}
      <TileNotes bench={bench} view={focused} leave={navigation.leave} />
    </Frame>
  );
}

function RoundProgress({ round }: { round: Round }) {
  return (
    <Group gap="sm" wrap="nowrap" data-testid="round">
      <Text size="sm" fw={600}>
        Round {round.number}
      </Text>
      <Progress value={(100 * round.labelled) / round.size} w={140} size="sm" aria-label="Round progress" />
      <Text size="sm" c="dimmed">
        {round.labelled} of {round.size}
      </Text>
    </Group>
  );
}
