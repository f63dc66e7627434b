"""Listing scenes, choosing which of them evaluate, and the folders that they come from."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, echo

from tilewise.errors import InvalidInputError
from tilewise.evaluation.schemas import HoldoutIn
from tilewise.imagery.schemas import SceneChange
from tilewise.imagery.terms import SceneRole
from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName
from tilewise_cli.output import AsJson, print_json, print_rows
from tilewise_cli.scene_list import find_scenes, read_scene_list

app = Typer(help="List scenes, and hold some out for evaluation.", no_args_is_help=True)

Names = Annotated[list[str] | None, Argument(help="Scene names, with or without their extension.")]
NameList = Annotated[Path | None, Option("--list", help="A text file of scene names, one a line.")]


@app.command("list")
def list_scenes(project: ProjectName, as_json: AsJson = False) -> None:
    """List the scenes."""
    rows = list(credentials.project(project).scenes.all())
    print_rows(rows, "id name role site state width height tiles error", as_json=as_json)
    for scene in [] if as_json else rows:
        if scene.registration and scene.registration.flagged:
            echo(f"{scene.name}: {scene.registration.summary}")


@app.command()
def folders(project: ProjectName, as_json: AsJson = False) -> None:
    """List the server's folders that the project watches or has imported, and their problems."""
    listed = credentials.project(project).scenes.folders()
    if as_json:
        print_json(listed)
        return
    print_rows(listed.folders, "id path watch added waiting looked_at", as_json=False)
    for problem in (problem for folder in listed.folders for problem in folder.problems):
        echo(problem)
    echo(f"The server's import folders: {', '.join(listed.allowed) or 'none'}.")


@app.command()
def unwatch(
    project: ProjectName, folder: Annotated[int, Argument(help="Its id in `scenes folders`.")]
) -> None:
    """Stop watching a folder. Its scenes stay."""
    credentials.project(project).scenes.forget_folder(folder)


@app.command()
def hold_out(
    project: ProjectName,
    names: Names = None,
    name_list: NameList = None,
    share: Annotated[float | None, Option(help="Instead of names: choose this share of the pool.")] = None,
    seed: int = 0,
) -> None:
    """Keep ground for evaluation. No model trains on it, on any date."""
    if share is None:
        _move(project, names, name_list, role="evaluation")
    elif names or name_list:
        raise InvalidInputError("Name the scenes or give --share, not both.")
    else:
        held = credentials.project(project).evaluation.hold_out(HoldoutIn(share=share, seed=seed))
        echo(f"Held out {held.sites} whole sites and {held.blocks} blocks.")


@app.command()
def to_pool(project: ProjectName, names: Names = None, name_list: NameList = None) -> None:
    """Return held-out or archived scenes to the pool."""
    _move(project, names, name_list, role="pool")


@app.command()
def archive(project: ProjectName, names: Names = None, name_list: NameList = None) -> None:
    """Stop offering and training on scenes. Their labels are kept, and still export."""
    _move(project, names, name_list, role="archived")


def _move(project: str, names: list[str] | None, name_list: Path | None, *, role: SceneRole) -> None:
    client = credentials.project(project)
    ids = {scene.name: scene.id for scene in client.scenes.all()}
    chosen = find_scenes(names or [], ids) | (read_scene_list(name_list, ids) if name_list else set())
    if not chosen:
        raise InvalidInputError("Name at least one scene, or give --list.")
    for name in sorted(chosen):
        client.scenes.change(ids[name], SceneChange(role=role))
    echo(f"Scenes with the role {role}, whole sites included: {len(list(client.scenes.all(role=role)))}.")
