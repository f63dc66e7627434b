"""Projects, their budgets and their schedules."""

from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer, echo

from tilewise.errors import InvalidInputError
from tilewise.loop.schemas import StatusOut
from tilewise.projects.schemas import BudgetIn, ProjectChange, ProjectIn, ScheduleIn
from tilewise_cli import credentials
from tilewise_cli.commands.jobs import outcome_of
from tilewise_cli.credentials import ProjectName
from tilewise_cli.options import given
from tilewise_cli.output import AsJson, print_facts, print_json, print_rows

app = Typer()
projects = Typer(help="Create, list and change projects.", no_args_is_help=True)
app.add_typer(projects, name="projects")

Classes = Annotated[list[str] | None, Option("--class", help="A class of object. Repeat it for several.")]
Guide = Annotated[str | None, Option(help="Instructions that analysts see beside each tile.")]
Strategy = Annotated[str | None, Option(help="How tiles are chosen. The default, auto, measures best.")]
Network = Annotated[str | None, Option(help="The network to train, if not the default.")]


@projects.command()
def create(
    name: str,
    kind: Annotated[Literal["objects", "change"], Option(help="Outline objects, or mark pairs as changed.")],
    classes: Classes = None,
    tile_size: Annotated[int | None, Option(show_default="512 for objects, 64 for change")] = None,
    resolution: Annotated[
        float | None, Option(help="Bring scenes to this many metres a pixel.", show_default="their own")
    ] = None,
    budget: Annotated[int, Option(help="How many pool tiles may be handed out in all.")] = 200,
    batch: Annotated[int, Option(help="How many labels make a round.")] = 20,
    guide: Guide = None,
    strategy: Strategy = None,
    network: Network = None,
    seed: int = 0,
) -> None:
    """Create a project."""
    request = ProjectIn(
        name=name,
        kind=kind,
        classes=classes,
        tile_size=tile_size,
        resolution=resolution,
        seed=seed,
        budget=BudgetIn(total=budget, batch=batch),
        **given(guide=guide, strategy=strategy, network=network),
    )
    echo(f"Created project {credentials.server().create_project(request).id}.")


@projects.command("list")
def list_projects(as_json: AsJson = False) -> None:
    """List your projects."""
    print_rows(credentials.server().projects(), "id name kind classes tile_size role", as_json=as_json)


@projects.command()
def change(
    project: ProjectName,
    name: str | None = None,
    add_class: Annotated[list[str] | None, Option(help="Earlier labels say nothing about it.")] = None,
    guide: Guide = None,
    strategy: Strategy = None,
    network: Network = None,
) -> None:
    """Change a project's settings."""
    client = credentials.project(project)
    classes = client.settings().classes + add_class if add_class else None
    changes = given(name=name, classes=classes, guide=guide, strategy=strategy, network=network)
    client.change(ProjectChange(**changes))


@projects.command()
def delete(project: ProjectName) -> None:
    """Delete a project that has no ingested scene."""
    credentials.project(project).delete()


@app.command()
def status(
    project: ProjectName,
    wait: Annotated[
        bool, Option("--wait", help="First wait for all jobs. Exits 1 if the loop failed.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show where a project stands."""
    client = credentials.project(project)
    standing = client.settled() if wait else client.status()
    (print_json if as_json else print_status)(standing)
    if wait and (standing.training_error or standing.state == "ranking_failed"):
        raise Exit(1)


@app.command()
def budget(
    project: ProjectName,
    total: Annotated[int | None, Option(help="How many pool tiles may be handed out in all.")] = None,
    batch: Annotated[int | None, Option(help="How many labels make a round.")] = None,
    target_f1: Annotated[float | None, Option(help="Stop at this F1; 0 removes the target.")] = None,
) -> None:
    """Show the budget, or change any part of it."""
    client = credentials.project(project)
    present = client.status().budget
    if changes := given(total=total, batch=batch, target_f1=target_f1):
        wanted = present.model_dump(include=set(BudgetIn.model_fields)) | changes
        present = client.set_budget(BudgetIn(**wanted | {"target_f1": wanted["target_f1"] or None}))
    print_facts(dict(present))


@app.command()
def schedule(
    project: ProjectName,
    cron: Annotated[str | None, Argument(help='Such as "0 2 * * *" for two every night.')] = None,
    timezone: Annotated[str | None, Option(help="Such as Europe/Paris.", show_default="UTC")] = None,
    off: Annotated[bool, Option("--off", help="Remove the schedule.")] = False,
) -> None:
    """Show or set when the project retrains by the clock."""
    client = credentials.project(project)
    if cron and off:
        raise InvalidInputError("Give a schedule or --off, not both.")
    if timezone and not cron:
        raise InvalidInputError("--timezone goes with a schedule. Give the cron expression too.")
    if off:
        client.clear_schedule()
    elif cron:
        client.set_schedule(ScheduleIn(cron=cron, **given(timezone=timezone)))
    present = client.settings().schedule
    print_facts(dict(present) if present else {"schedule": "none"})


@app.command()
def run(project: ProjectName, as_json: AsJson = False) -> None:
    """For an outside scheduler: do what a schedule does, and wait. Exits 1 if any of it failed."""
    done = credentials.project(project).run()
    if as_json:
        print_json(done)
    else:
        for job in done.jobs:
            echo(f"{job.kind} ({job.subject}): {outcome_of(job)}")
        echo(f"Run {done.outcome}. {done.status.message}")
    raise Exit(done.outcome == "failed")


def print_status(status: StatusOut) -> None:
    model, open_round, spending, tiles = status.model, status.round, status.budget, status.tiles
    f1 = "unknown"
    if model and model.f1 is not None:
        f1 = f"{model.f1:.3f} on {model.evaluation_labels} tiles with {model.evaluation_positives} positives"
    outside = f", {tiles.outside} outside the areas" if tiles.outside else ""
    print_facts(
        {
            "state": status.message,
            "budget": f"{spending.spent} of {spending.total} spent, {spending.leased} leased",
            "round": open_round
            and f"{open_round.number}: {open_round.labelled} of {open_round.size} labelled",
            "model": model and f"{model.number}, from {model.labels} labels; F1 {f1}",
            **({"training failed": status.training_error} if status.training_error else {}),
            "scenes": ", ".join(f"{count} {role}" for role, count in status.scenes if count) or None,
            "tiles": f"{tiles.pool} pool, {tiles.evaluation} evaluation, {tiles.excluded} excluded{outside}",
        }
    )
