"""The options of `tilewise simulate`. The worker and torch are imported only once a command runs."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer, echo

if TYPE_CHECKING:
    from tilewise_cli.simulation.datasets import Dataset

app = Typer(
    help="Replay the labelling loop against ground truth, to see what a budget buys.", no_args_is_help=True
)

DEFAULT_STRATEGIES = ["auto", "random"]

TestScenes = Annotated[Path, Option(help="A text file that names the test scenes, one a line.")]
Out = Annotated[Path, Option(help="The folder for curves.csv and report.html.")]
TileSize = Annotated[int, Option(min=8, max=4096, help="In pixels.")]
Start = Annotated[int, Option(min=0, help="Tiles labelled before the first round; 0 is a cold start.")]
StartPositive = Annotated[
    int | None, Option(min=0, help="How many of the start set are positive.", show_default="left to chance")
]
Batch = Annotated[int, Option(min=1, help="Tiles in a round.")]
Budget = Annotated[int, Option(min=1, help="Labels in all, the start set included.")]
Strategies = Annotated[
    list[str],
    Option(
        "--strategy",
        help="Repeat it to compare several: a project's strategy, NAME+ahead to take half of each round "
        "from the last ranking's reserve, or unlimited.",
    ),
]
Seeds = Annotated[int, Option(min=1, help="How many times to repeat the run.")]
FirstSeed = Annotated[int, Option(min=0, help="To share a run's seeds between machines.")]
RandomAt = Annotated[
    list[int] | None, Option(help="A label count beyond the budget for one more round of random. Repeatable.")
]
ScoreFrom = Annotated[int, Option(min=0, help="Save time by scoring no round with fewer labels.")]
Network = Annotated[str, Option(help="The network to train, as a project would name it.")]
Device = Annotated[str | None, Option(help="cpu or cuda.", show_default="a GPU if there is one")]
Weights = Annotated[Path | None, Option(help="A folder of pretrained weights, for use offline.")]
Cache = Annotated[Path | None, Option(help="A folder that keeps ingested scenes and frozen features.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the results that --out holds.")]


@app.command()
def objects(
    *,
    images: Annotated[Path, Option(help="A folder with an image for each scene.")],
    truth: Annotated[Path, Option(help="A COCO file, or a folder with a mask for each scene.")],
    classes: Annotated[
        list[str] | None, Option("--class", help="A class to find. Repeatable.", show_default="all")
    ] = None,
    test_scenes: TestScenes,
    out: Out,
    tile_size: TileSize = 512,
    start: Start = 0,
    start_positive: StartPositive = None,
    batch: Batch = 16,
    budget: Budget = 64,
    strategies: Strategies = DEFAULT_STRATEGIES,
    seeds: Seeds = 3,
    first_seed: FirstSeed = 0,
    random_at: RandomAt = None,
    score_from: ScoreFrom = 0,
    network: Network = "default",
    device: Device = None,
    weights: Weights = None,
    cache: Cache = None,
    overwrite: Overwrite = False,
) -> None:
    """Simulate a project that outlines objects."""
    from tilewise_cli.simulation.datasets import objects_dataset

    _run(objects_dataset(images, truth, list(dict.fromkeys(classes or []))), locals())


@app.command()
def change(
    *,
    before: Annotated[Path, Option(help="A folder with the earlier image of each scene.")],
    after: Annotated[Path, Option(help="A folder with the later images, under the same names.")],
    truth: Annotated[Path, Option(help="A folder with masks of the changed pixels, under the same names.")],
    test_scenes: TestScenes,
    out: Out,
    tile_size: TileSize = 64,
    start: Start = 0,
    start_positive: StartPositive = None,
    batch: Batch = 20,
    budget: Budget = 200,
    strategies: Strategies = DEFAULT_STRATEGIES,
    seeds: Seeds = 3,
    first_seed: FirstSeed = 0,
    random_at: RandomAt = None,
    score_from: ScoreFrom = 0,
    network: Network = "default",
    device: Device = None,
    weights: Weights = None,
    cache: Cache = None,
    overwrite: Overwrite = False,
) -> None:
    """Simulate a project that marks tiles changed or unchanged."""
    from tilewise_cli.simulation.datasets import change_dataset

    _run(change_dataset(before, after, truth), locals())


@app.command()
def report(
    runs: Annotated[list[Path], Argument(help="The --out folders of runs on the same data.")],
    out: Annotated[Path, Option(help="The HTML file to write.")] = Path("report.html"),
) -> None:
    """Write one report from several runs, or from one that was killed."""
    from tilewise_cli.simulation.report import write_report

    write_report(runs, out)
    echo(f"Wrote {out}")


def _run(dataset: "Dataset", options: dict[str, Any]) -> None:
    from tilewise_cli.simulation.plan import Plan

    plan = Plan(
        strategies=tuple(dict.fromkeys(options["strategies"])),
        start=options["start"],
        start_positive=options["start_positive"],
        batch=options["batch"],
        budget=options["budget"],
        seeds=range(options["first_seed"], options["first_seed"] + options["seeds"]),
        random_at=tuple(options["random_at"] or ()),
        score_from=options["score_from"],
    )
    # Last, so that a mistake in the options does not wait for torch.
    from tilewise_cli.simulation.running import Setup, simulate

    simulate(dataset, plan, Setup(**{field.name: options[field.name] for field in fields(Setup)}))
