"""Training, which model is live, and models out and in."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option, Typer, echo

from tilewise_cli import credentials, saving
from tilewise_cli.credentials import ProjectName
from tilewise_cli.output import AsJson, print_rows

app = Typer()
models = Typer(help="List, export and import models, and roll back to one.", no_args_is_help=True)
app.add_typer(models, name="models")


@app.command()
def train(project: ProjectName, wait: Annotated[bool, Option(help="Wait for the result.")] = True) -> None:
    """Train now, on the labels so far."""
    client = credentials.project(project)
    client.models.train()
    if wait:
        client.settled()
        echo(client.jobs.result(next(client.jobs.all(kind="train")))["summary"])


@models.command("list")
def list_models(project: ProjectName, as_json: AsJson = False) -> None:
    """List the models with their scores."""
    rows = credentials.project(project).models.all()
    print_rows(rows, "number labels precision recall f1 promoted live imported_from", as_json=as_json)


@models.command()
def roll_back(project: ProjectName, number: int) -> None:
    """Make a model live, and keep it so until `release`."""
    client = credentials.project(project)
    client.models.roll_back(client.models.numbered(number).id)


@models.command()
def release(project: ProjectName) -> None:
    """End a rollback, so that models trained since can go live."""
    client = credentials.project(project)
    client.models.release()
    if model := client.status().model:
        echo(f"Model {model.number} is live.")


@models.command()
def export(
    project: ProjectName,
    out: Annotated[Path, Argument(help="A .zip, or a new folder.")],
    number: Annotated[int | None, Option("--model", show_default="the live one")] = None,
) -> None:
    """Save a model as safetensors and a JSON description, for `predict` or another project."""
    client = credentials.project(project)
    model = client.models.numbered(number) if number is not None else client.models.live()
    with saving.archive_for(out) as archive:
        client.models.export(model.id, archive)
    echo(f"Model {model.number} is in {out}.")


@models.command("import")
def import_model(
    project: ProjectName, model: Annotated[Path, Argument(help="What `export` made.", exists=True)]
) -> None:
    """Add an exported model. It goes live unless it is clearly worse, and training goes on from it."""
    from tilewise.models import portable

    client, name = credentials.project(project), model.resolve().name
    with TemporaryDirectory() as scratch:
        archive = Path(scratch, "model.zip")
        archive.write_bytes(portable.read(model, name=name).packed())
        job = client.models.start_import(client.upload(archive, name=name))
    echo(client.jobs.result(job)["summary"])
