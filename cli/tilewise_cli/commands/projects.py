"""Projects, their budgets and their schedules."""

from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option, Typer, echo

from tilewise.errors import InvalidInputError
from tilewise_cli import credentials
from tilewise_cli.client import without_nones
from tilewise_cli.credentials import ProjectName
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
    body: dict[str, Any] = {
        "name": name,
        "kind": kind,
        "tile_size": tile_size,
        "resolution": resolution,
        "budget": {"total": budget, "batch": batch},
    }
    body |= {"classes": classes, "guide": guide, "strategy": strategy, "network": network, "seed": seed}
    echo(f"Created project {credentials.server().send('POST', '/projects', without_nones(body))['id']}.")


@projects.command("list")
def list_projects(as_json: AsJson = False) -> None:
    """List your projects."""
    print_rows(credentials.server().get("/projects"), "id name kind classes tile_size role", as_json=as_json)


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
    classes = client.get()["classes"] + add_class if add_class else None
    body = {"name": name, "classes": classes, "guide": guide, "strategy": strategy, "network": network}
    client.send("PATCH", "", without_nones(body))


@projects.command()
def delete(project: ProjectName) -> None:
    """Delete a project that has no ingested scene."""
    credentials.project(project).send("DELETE", "")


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
    standing = client.settled() if wait else client.get("/status")
    (print_json if as_json else print_status)(standing)
    if wait and (standing["training_error"] or standing["state"] == "ranking_failed"):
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
    present = client.get("/status")["budget"]
    if changes := without_nones({"total": total, "batch": batch, "target_f1": target_f1}):
        body = {name: changes.get(name, present[name]) for name in ("total", "batch", "target_f1")}
        present = client.send("PUT", "/budget", body | {"target_f1": body["target_f1"] or None})
    print_facts(present)


@app.command()
def schedule(
    project: ProjectName,
    cron: Annotated[str | None, Argument(help='Such as "0 2 * * *" for two every night.')] = None,
    timezone: str = "UTC",
    off: Annotated[bool, Option("--off", help="Remove the schedule.")] = False,
) -> None:
    """Show or set when the project retrains by the clock."""
    client = credentials.project(project)
    if cron and off:
        raise InvalidInputError("Give a schedule or --off, not both.")
    if off:
        client.send("DELETE", "/schedule")
    elif cron:
        client.send("PUT", "/schedule", {"cron": cron, "timezone": timezone})
    print_facts(client.get()["schedule"] or {"schedule": "none"})


def print_status(status: Any) -> None:
    model, open_round = status["model"], status["round"]
    f1 = (
        "unknown"
        if not model or model["f1"] is None
        else "{f1:.3f} on {evaluation_labels} tiles with {evaluation_positives} positives".format(**model)
    )
    print_facts(
        {
            "state": status["message"],
            "budget": "{spent} of {total} spent, {leased} leased".format(**status["budget"]),
            "round": open_round and "{number}: {labelled} of {size} labelled".format(**open_round),
            "model": model and f"{model['number']}, from {model['labels']} labels; F1 {f1}",
            **without_nones({"training failed": status["training_error"]}),
            "scenes": ", ".join(f"{count} {role}" for role, count in status["scenes"].items() if count)
            or None,
            "tiles": "{pool} pool, {evaluation} evaluation, {excluded} excluded".format(**status["tiles"]),
        }
    )
