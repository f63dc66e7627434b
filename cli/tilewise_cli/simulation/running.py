"""One simulation, from a user's files to its folder of results."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from rich import progress as bars
from rich.console import Console

from tilewise.errors import InvalidInputError
from tilewise_cli.simulation import results
from tilewise_cli.simulation.datasets import Dataset
from tilewise_cli.simulation.ground import Ground
from tilewise_cli.simulation.plan import UNLIMITED, Plan
from tilewise_cli.simulation.replay import Replay, Stage
from tilewise_cli.simulation.report import write_report
from tilewise_cli.simulation.scoring import Examiner, Scores
from tilewise_cli.simulation.steps import Steps
from tilewise_cli.simulation.store import SceneStore
from tilewise_worker.learning.errors import LearningError
from tilewise_worker.learning.interface import Learner
from tilewise_worker.learning.learners import make_learner


@dataclass(frozen=True)
class Setup:
    test_scenes: Path
    tile_size: int
    network: str
    device: str | None
    weights: Path | None
    cache: Path | None
    out: Path
    overwrite: bool


def simulate(dataset: Dataset, plan: Plan, setup: Setup) -> None:
    if (setup.out / results.CURVES).exists() and not setup.overwrite:
        raise InvalidInputError(
            f"{setup.out} already holds a simulation's results. Give another --out, or add --overwrite."
        )
    for folder in filter(None, (setup.out, setup.cache)):
        _make_folder(folder)
    console = Console(markup=False, highlight=False, soft_wrap=True)
    rounds = sum(1 + (1 if name == UNLIMITED else len(plan.rounds(name))) for name in plan.strategies)
    with ExitStack() as stack:
        scratch = setup.cache or Path(stack.enter_context(TemporaryDirectory(prefix="tilewise-")))
        store = SceneStore(scratch, tile_size=setup.tile_size, readers=stack)
        display = stack.enter_context(bars.Progress(console=console, transient=True))
        steps = Steps(display, rounds=rounds * len(plan.seeds))
        try:
            learner = make_learner(
                dataset.kind,
                classes=len(dataset.classes),
                network=setup.network,
                weights_folder=setup.weights,
                device=setup.device,
            )
            with steps.timed("ingest") as progress:
                pool, test = dataset.load(setup.test_scenes, store, progress)
            if (most := max((plan.budget, *plan.random_at))) > pool.tiles:
                raise InvalidInputError(
                    f"The run needs {most:,} labels, but the pool has {pool.tiles:,} tiles of "
                    f"{setup.tile_size} px. Lower --budget or --random-at, or add scenes."
                )
            console.print(f"Pool: {_extent(pool)}. Test: {_extent(test)}.")
            results.begin(setup.out, _describe(dataset, plan, setup, pool, test))
            _replay_all(plan, learner, pool, Examiner(dataset.kind, learner, test, steps), steps, setup.out)
        except LearningError as error:
            raise InvalidInputError(str(error)) from error
    console.print("Seconds: " + ", ".join(f"{name} {spent:.1f}" for name, spent in steps.seconds.items()))
    console.print(f"Wrote {setup.out / results.CURVES} and {setup.out / 'report.html'}")


def _replay_all(
    plan: Plan, learner: Learner, pool: Ground, examiner: Examiner, steps: Steps, out: Path
) -> None:
    try:
        for seed in plan.seeds:
            replay = Replay(plan, learner, pool, steps, seed=seed)
            for name in plan.strategies:
                for stage, seconds in replay.stages(name):
                    labels = int(stage.labelled.sum())
                    if labels >= max(plan.score_from, 1):
                        stage.scores = scores = stage.scores or examiner.score(stage.checkpoint)
                        key = {"strategy": name, "seed": seed, "labels": labels}
                        _record(out, key, stage, scores, seconds, pool)
                        steps.say(f"{name}, seed {seed}, {labels} labels: F1 {scores.figures['f1']:.3f}")
                    steps.finish_round()
    finally:
        if (out / results.CURVES).exists():
            write_report([out], out / "report.html")


def _record(
    out: Path, key: dict[str, object], stage: Stage, scores: Scores, seconds: float, pool: Ground
) -> None:
    results.append(
        out / results.OUTCOMES,
        [
            key | {"logit": logit, "hits": hits, "false_alarms": false_alarms, "misses": misses}
            for logit, (hits, false_alarms, misses) in zip(scores.thresholds, scores.outcomes, strict=True)
        ],
    )
    figures = {name: None if value is None else round(value, 5) for name, value in scores.figures.items()}
    positives = int(pool.positive[stage.labelled].sum())
    details = {"seconds": round(seconds, 2), "round": stage.round, "positives": positives}
    results.append(out / results.CURVES, [key | figures | details])


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInputError(
            f"The folder {folder} cannot be made ({error.strerror}). Give another."
        ) from error


def _describe(dataset: Dataset, plan: Plan, setup: Setup, pool: Ground, test: Ground) -> results.Run:
    start = f"{plan.start} tiles" + (
        "" if plan.start_positive is None else f", {plan.start_positive} positive"
    )
    settings = {
        "Classes": ", ".join(dataset.classes),
        "Pool": _extent(pool),
        "Test": _extent(test),
        "Tile size": f"{setup.tile_size} px",
        "Network": setup.network,
        "Start set": start if plan.start else "none (a cold start)",
        "Batch": str(plan.batch),
        "Budget": str(plan.budget),
    }
    return results.Run(kind=dataset.kind, settings=settings)


def _extent(ground: Ground) -> str:
    return (
        f"{len(ground.scenes):,} scenes, {ground.tiles:,} tiles, {ground.positive.sum():,} of them positive"
    )
