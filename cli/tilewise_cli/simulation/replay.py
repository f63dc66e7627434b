"""The loop for one seed: rank, label, train. Every model goes live, so the test scenes decide nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from tilewise_cli.simulation import draws
from tilewise_cli.simulation.draws import Tiles
from tilewise_cli.simulation.ground import Ground
from tilewise_cli.simulation.plan import AHEAD, UNLIMITED, Plan, Round
from tilewise_cli.simulation.scoring import Scores
from tilewise_cli.simulation.steps import Steps
from tilewise_worker.learning.interface import Checkpoint, Learner, Scan
from tilewise_worker.learning.scans import join_scans
from tilewise_worker.learning.strategies import Pool, needs_scan, rank

DRAWING, RANKING, TRAINING = range(3)


@dataclass
class Stage:
    """The labels and the model after a round. Strategies that reach the same one share its work."""

    round: int
    labelled: Tiles
    checkpoint: Checkpoint | None
    train_seconds: float
    scan: Scan | None = field(default=None, repr=False)
    scan_seconds: float = 0
    scores: Scores | None = None


class Replay:
    def __init__(
        self, plan: Plan, learner: Learner, pool: Ground, steps: Steps, *, seed: int, cold: Stage
    ) -> None:
        """`cold` has no labels and no model. It is the same for every seed, so they share its scan."""
        self._plan = plan
        self._learner = learner
        self._pool = pool
        self._steps = steps
        self._seed = seed
        rng = np.random.default_rng(self._seed_for(DRAWING, 0))
        labelled = draws.start_set(pool.positive, size=plan.start, positives=plan.start_positive, rng=rng)
        self._start = self._train(0, labelled, parent=None) if plan.start else cold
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
        scan, seconds = self._scan(stage) if needs_scan(strategy) else (join_scans([]), 0)
        has_model = bool(scan.response.any())
        pool = Pool(scan, ~labelled, labelled, self._pool.coverage, has_model, batch=wanted)
        with self._steps.timed("rank"):
            picks = rank(
                strategy, pool, count=round_.ranking_length, seed=self._seed_for(RANKING, stage.round)
            )
        return [pick.index for pick in picks], seconds + self._steps.latest

    def _scan(self, stage: Stage) -> tuple[Scan, float]:
        if stage.scan is None:
            with self._steps.timed("scan") as progress:
                scans = self._learner.scan(stage.checkpoint, self._pool.scenes, progress=progress)
                stage.scan = join_scans(list(scans))
            stage.scan_seconds = self._steps.latest
        return stage.scan, stage.scan_seconds

    def _after(self, stage: Stage, labelled: Tiles) -> Stage:
        # A strategy and its +ahead twin part only in the second round.
        known = self._first_rounds if stage is self._start else {}
        if (key := labelled.tobytes()) not in known:
            known[key] = following = self._train(stage.round + 1, labelled, parent=stage.checkpoint)
            if following.checkpoint is stage.checkpoint:
                following.scan, following.scores = stage.scan, stage.scores
        return known[key]

    def _train(self, number: int, labelled: Tiles, *, parent: Checkpoint | None) -> Stage:
        labels, seed = self._pool.label(labelled), self._seed_for(TRAINING, number)
        with self._steps.timed("train") as progress:
            checkpoint = self._learner.train(labels, parent=parent, seed=seed, progress=progress)
        return Stage(number, labelled, checkpoint or parent, self._steps.latest)

    def _seed_for(self, purpose: int, number: int) -> int:
        return int(np.random.default_rng([self._seed, purpose, number]).integers(2**31))
