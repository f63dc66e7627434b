"""Training, and which model is live."""

from typing import Annotated

from typer import Option, Typer, echo

from tilewise_cli import credentials
from tilewise_cli.credentials import ProjectName
from tilewise_cli.output import AsJson, print_rows

app = Typer()
models = Typer(help="List models, and roll back to one.", no_args_is_help=True)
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
    print_rows(rows, "number labels precision recall f1 promoted live", as_json=as_json)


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
