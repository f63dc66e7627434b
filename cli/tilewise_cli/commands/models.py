"""Training, and which model is live."""

from typing import Annotated

from typer import Option, Typer, echo

from tilewise.errors import NotFoundError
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
    client.send("POST", "/trainings")
    if wait:
        client.settled()
        echo(client.result_of(client.get("/jobs", kind="train", limit=1)["items"][0])["summary"])


@models.command("list")
def list_models(project: ProjectName, as_json: AsJson = False) -> None:
    """List the models with their scores."""
    rows = credentials.project(project).every("/models")
    print_rows(rows, "number labels precision recall f1 promoted live", as_json=as_json)


@models.command()
def roll_back(project: ProjectName, number: int) -> None:
    """Make a model live, and keep it so until `release`."""
    client = credentials.project(project)
    ids = {model["number"]: model["id"] for model in client.every("/models")}
    if number not in ids:
        raise NotFoundError(f"There is no model {number}. See `tilewise models list`.")
    client.send("PUT", "/rollback", {"model_id": ids[number]})


@models.command()
def release(project: ProjectName) -> None:
    """End a rollback, so that models trained since can go live."""
    client = credentials.project(project)
    client.send("DELETE", "/rollback")
    if model := client.get("/status")["model"]:
        echo(f"Model {model['number']} is live.")
