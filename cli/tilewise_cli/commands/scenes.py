"""Adding scenes, and choosing which of them evaluate."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

from rich.console import Console
from rich.progress import track
from typer import Argument, Exit, Option, Typer, echo

from tilewise.client import ProjectClient
from tilewise.errors import InvalidInputError, NotFoundError, TilewiseError, UnavailableError
from tilewise.evaluation.schemas import HoldoutIn
from tilewise.exchange.names import NameIndex
from tilewise.imagery.schemas import SceneChange, SceneIn
from tilewise.imagery.terms import SceneRole
from tilewise_cli import credentials, folders
from tilewise_cli.credentials import ProjectName
from tilewise_cli.output import AsJson, print_rows
from tilewise_cli.scene_list import read_scene_list

UPLOADS_AT_ONCE = 4

app = Typer()
scenes = Typer(help="Add scenes, and hold some out for evaluation.", no_args_is_help=True)
app.add_typer(scenes, name="scenes")

Evaluation = Annotated[bool, Option("--evaluation", help="Hold them out from the start.")]
Site = Annotated[str | None, Option(help="The ground that they share.", show_default="from their footprints")]
Wait = Annotated[bool, Option(help="Wait until they are ingested.")]
Names = Annotated[list[str] | None, Argument(help="Scene names, with or without their extension.")]
NameList = Annotated[Path | None, Option("--list", help="A text file of scene names, one a line.")]


@scenes.command()
def add(
    project: ProjectName,
    paths: Annotated[list[Path], Argument(help="Rasters, or folders of them.", exists=True)],
    evaluation: Evaluation = False,
    site: Site = None,
    wait: Wait = True,
) -> None:
    """Add rasters to an objects project. Adding one again is harmless, and a bad one fails alone."""
    _add(project, [[path] for path in folders.files_of(paths)], evaluation=evaluation, site=site, wait=wait)


@scenes.command()
def add_pairs(
    project: ProjectName,
    before: Annotated[Path, Argument(help="A raster, or a folder of them.", exists=True)],
    after: Annotated[Path, Argument(help="A raster, or a folder with the same names.", exists=True)],
    evaluation: Evaluation = False,
    site: Site = None,
    wait: Wait = True,
) -> None:
    """Add before and after to a change project."""
    pairs = (
        folders.pairs_in(before, after).values() if before.is_dir() or after.is_dir() else [[before, after]]
    )
    _add(project, list(pairs), evaluation=evaluation, site=site, wait=wait)


@scenes.command("list")
def list_scenes(project: ProjectName, as_json: AsJson = False) -> None:
    """List the scenes."""
    rows = credentials.project(project).scenes.all()
    print_rows(rows, "id name role site state width height tiles error", as_json=as_json)


@scenes.command()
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


@scenes.command()
def to_pool(project: ProjectName, names: Names = None, name_list: NameList = None) -> None:
    """Return held-out or archived scenes to the pool."""
    _move(project, names, name_list, role="pool")


@scenes.command()
def archive(project: ProjectName, names: Names = None, name_list: NameList = None) -> None:
    """Stop offering and training on scenes. Their labels are kept, and still export."""
    _move(project, names, name_list, role="archived")


def _add(
    project: str, groups: Sequence[Sequence[Path]], *, evaluation: bool, site: str | None, wait: bool
) -> None:
    client, role = credentials.project(project), "evaluation" if evaluation else "pool"
    names = _distinct_names([group[-1] for group in groups])
    added, failures = [], []
    with ThreadPoolExecutor(UPLOADS_AT_ONCE) as senders:
        # Files go in parallel but scenes are made in order, so that the same folder gives the same rounds.
        sending = [senders.submit(_upload_all, client, group) for group in groups]
        try:
            for group, sent in _tracked(zip(groups, sending, strict=True), "Sending", len(groups)):
                try:
                    body = {"uploads": sent.result(), "name": names[group[-1]], "role": role, "site": site}
                    added.append(client.scenes.add(SceneIn.model_validate(body)))
                except UnavailableError:
                    raise
                except (TilewiseError, OSError) as error:
                    failures.append(str(error) if group[-1].name in str(error) else f"{group[-1]}: {error}")
        finally:
            senders.shutdown(cancel_futures=True)

    new = {scene.job_id: scene for scene in added if scene.state == "ingesting"}
    ended = [client.jobs.finished(job_id) for job_id in _tracked(new, "Ingesting", len(new))] if wait else []
    stopped = [job.error or f"{job.subject} was cancelled." for job in ended if job.state != "succeeded"]
    for failure in failures + stopped:
        echo(failure, err=True)
    old, failed = len(added) - len(new), len(failures + stopped)
    echo(f"{len(new) - len(stopped)} added, {old} already there, {failed} failed.")
    if failures or stopped:
        raise Exit(1)


def _distinct_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Files of one name, such as two years of a site, are told apart by their folders."""
    counts = Counter(path.name for path in set(paths))
    return {
        path: f"{path.absolute().parent.name}/{path.name}" if counts[path.name] > 1 else path.name
        for path in paths
    }


def _upload_all(client: ProjectClient, paths: Sequence[Path]) -> list[int]:
    return [client.upload(path) for path in paths]


def _tracked(items: Iterable[Any], description: str, total: int) -> Iterable[Any]:
    console = Console(stderr=True)
    return track(items, description, total, console=console, transient=True, disable=not console.is_terminal)


def _move(project: str, names: list[str] | None, name_list: Path | None, *, role: SceneRole) -> None:
    client = credentials.project(project)
    ids = {scene.name: scene.id for scene in client.scenes.all()}
    index, chosen = NameIndex(ids), read_scene_list(name_list, ids) if name_list else set()
    for name in names or []:
        if (found := index.find(name)) is None:
            raise NotFoundError(f"There is no scene {name}. See `tilewise scenes list`.")
        chosen.add(found)
    if not chosen:
        raise InvalidInputError("Name at least one scene, or give --list.")
    for name in sorted(chosen):
        client.scenes.change(ids[name], SceneChange(role=role))
    echo(f"Scenes with the role {role}, whole sites included: {len(list(client.scenes.all(role=role)))}.")
