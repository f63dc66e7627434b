"""The loop for one seed: rank, label, train. Every model goes live, so the test scenes decide nothing."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace

import numpy as np

from tilewise_cli.simulation import draws
from tilewise_cli.simulation.draws import Tiles
from tilewise_cli.simulation.ground import Ground
from tilewise_cli.simulation.plan import AHEAD, UNLIMITED, Plan, Round
from tilewise_cli.simulation.scoring import Scores
from tilewise_cli.simulation.steps import Steps
from tilewise_worker.learning.interface import Checkpoint, Learner
from tilewise_worker.learning.rescanning import Known, before_ranking
from tilewise_worker.learning.scans import blank_scan, join_scans
from tilewise_worker.learning.strategies import needs_scan, rank

DRAWING, RANKING, TRAINING = range(3)


@dataclass
class Stage:
    """The labels and the model after a round. Strategies that reach the same one share its work."""

    round: int
    labelled: Tiles
    checkpoint: Checkpoint | None
    train_seconds: float
    known: Known = field(repr=False)
    scan_seconds: float | None = None
    """None until a strategy has needed its scan."""
    scores: Scores | None = None


class Replay:
    def __init__(self, plan: Plan, learner: Learner, pool: Ground, steps: Steps, *, seed: int) -> None:
        self._plan = plan
        self._learner = learner
        self._pool = pool
        self._steps = steps
        self._seed = seed
        rng = np.random.default_rng(self._seed_for(DRAWING, 0))
        labelled = draws.start_set(pool.positive, size=plan.start, positives=plan.start_positive, rng=rng)
        never = np.full(pool.tiles, -1, np.int32)
        nothing = Known(blank_scan(pool.tiles), never, never > 0, pool.coverage, pool.cells)
        cold = Stage(0, np.zeros(pool.tiles, np.bool_), None, 0, nothing)
        self._start = self._train(0, labelled, cold) if plan.start else cold
        self._first_rounds: dict[bytes, Stage] = {}

    def stages(self, name: str) -> Iterator[tuple[Stage, float]]:
        """The start, then each round, with the seconds that the service would spend on it."""
        stage = self._start
        yield stage, stage.train_seconds
        if name == UNLIMITED:
            rng = np.random.default_rng(self._seed_for(DRAWING, 1))
            stage = self._after(stage, draws.unlimited(self._pool.positive, stage.labelled, rng))
            yield stage, stage.train_seconds
            return
        strategy = name.removesuffix(AHEAD)
        reserve: list[int] = []
        for round_ in self._plan.rounds(name):
            labelled = stage.labelled.copy()
            ahead = reserve[: round_.ahead] if name.endswith(AHEAD) else []
            labelled[ahead] = True
            wanted = round_.size - len(ahead)
            ranking, seconds = self._rank(strategy, stage, labelled, round_, wanted=wanted)
            picked, reserve = ranking[:wanted], ranking[wanted:]
            labelled[picked] = True
            stage = self._after(stage, labelled)
            yield stage, seconds + stage.train_seconds

    def _rank(
        self, strategy: str, stage: Stage, labelled: Tiles, round_: Round, *, wanted: int
    ) -> tuple[list[int], float]:
        seed, seconds = self._seed_for(RANKING, stage.round), 0.0
        if needs_scan(strategy):
            seconds = self._scan(stage, picks=round_.ranking_length, seed=seed)
        pool = stage.known.pool(~labelled, labelled, batch=wanted, scanned_only=needs_scan(strategy))
        with self._steps.timed("rank"):
            picks = rank(strategy, pool, count=round_.ranking_length, seed=seed)
        return [pick.index for pick in picks], seconds + self._steps.latest

    def _scan(self, stage: Stage, *, picks: int, seed: int) -> float:
        """Only what a ranking waits for, as if analysts left the service no time to scan the rest."""
        if stage.scan_seconds is not None:
            return stage.scan_seconds
        known, labelled = stage.known, stage.labelled
        rows = before_ranking(
            known,
            self._learner.scan_costs(self._pool.windows, seen=known.scanned_by >= 0),
            candidates=~labelled,
            labelled=labelled,
            others=np.zeros_like(labelled),
            picks=picks,
            is_trained=stage.checkpoint is not None,
            seed=seed,
        )
        scenes, own_rows = self._pool.places(rows)
        with self._steps.timed("scan") as progress:
            scans = (
                self._learner.scan(stage.checkpoint, scenes, progress=progress, rows=own_rows)
                if scenes
                else []
            )
            found = join_scans(list(scans))
        stage.known = known = deepcopy(known)
        for name, values in vars(found).items():
            vars(known.scan)[name][rows] = values
        known.scanned_by[rows], known.fresh[rows] = stage.round + 1 if stage.checkpoint else 0, True
        stage.scan_seconds = self._steps.latest
        return stage.scan_seconds

    def _after(self, stage: Stage, labelled: Tiles) -> Stage:
        # A strategy and its +ahead twin part only in the second round.
        reached = self._first_rounds if stage is self._start else {}
        if (key := labelled.tobytes()) not in reached:
            reached[key] = self._train(stage.round + 1, labelled, stage)
        return reached[key]

    def _train(self, number: int, labelled: Tiles, before: Stage) -> Stage:
        labels, seed = self._pool.label(labelled), self._seed_for(TRAINING, number)
        with self._steps.timed("train") as progress:
            checkpoint = self._learner.train(labels, parent=before.checkpoint, seed=seed, progress=progress)
        if checkpoint is None:
            return Stage(
                number, labelled, before.checkpoint, self._steps.latest, before.known, scores=before.scores
            )
        known = replace(before.known, fresh=np.zeros_like(labelled))
        return Stage(number, labelled, checkpoint, self._steps.latest, known)

    def _seed_for(self, purpose: int, number: int) -> int:
        return int(np.random.default_rng([self._seed, purpose, number]).integers(2**31))
