"""Asking for labels, from analysts or from the machine."""

from typing import Annotated

from typer import Option, Typer, echo

from tilewise.evaluation.schemas import SampleIn
from tilewise.labelling.schemas import OutliningIn, SuggestionsIn
from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName

app = Typer(help="Import, export and ask for labels.", no_args_is_help=True)


@app.command()
def queue_evaluation(
    project: ProjectName,
    tiles: Annotated[int | None, Option(help="The size of a sample; 0 stops.", show_default="all")] = None,
    seed: int = 0,
) -> None:
    """Ask analysts to label held-out tiles. They spend no budget."""
    client = credentials.project(project)
    echo(client.jobs.result(client.evaluation.queue_sample(SampleIn(tiles=tiles, seed=seed)))["summary"])


@app.command()
def queue_outlining(
    project: ProjectName,
    only_boxes: Annotated[bool, Option("--only-boxes", help="Only tiles that hold a box.")] = False,
    stop: Annotated[bool, Option("--stop", help="Leave them to the strategy again.")] = False,
) -> None:
    """Put the tiles with imported boxes, or incomplete labels, first in the queue. They spend the budget."""
    client = credentials.project(project)
    if stop:
        client.labels.stop_outlining()
        echo("The strategy chooses every tile again.")
        return
    queued = client.labels.queue_outlining(OutliningIn(only_boxes=only_boxes))
    echo(f"Tiles put first in the queue: {queued.tiles:,}; budget left: {queued.budget_left:,}.")


@app.command()
def suggest(
    project: ProjectName,
    count: Annotated[int | None, Option(show_default="one batch")] = None,
    difference: Annotated[float, Option(help="In grey from 0 to 1, for a pixel to differ.")] = 0.02,
    share: Annotated[float, Option(help="Of pixels that differ, for a tile to have changed.")] = 0.1,
) -> None:
    """For change: give the queue's next tiles machine-made labels, by their grey difference."""
    client = credentials.project(project)
    request = SuggestionsIn(count=count, difference=difference, share=share)
    echo(client.jobs.result(client.labels.suggest(request))["summary"])
