"""Running Tilewise: all in one, or as the separate processes of a team's set-up."""

from pathlib import Path
from threading import Thread
from typing import Annotated, Literal

from typer import Option, Typer, echo

from tilewise_cli.commands.accounts import read_password
from tilewise_cli.output import print_json

app = Typer()

PANEL = "On the server"

Data = Annotated[Path | None, Option(help="The data folder.", show_default="TILEWISE_DATA, or your user's")]
Host = Annotated[str, Option(help="The address to listen on; 0.0.0.0 admits other machines.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")]


@app.command(rich_help_panel=PANEL)
def serve(
    data: Data = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    demo: Annotated[bool, Option("--demo", help="Add two projects of generated imagery.")] = False,
) -> None:
    """Run the API, the workers and the scheduler together. Needs no other server."""
    from tilewise_cli.hosting import embedded, startup

    embedded.serve(startup.connect(data), host=host, port=port, with_demo=demo)


@app.command(rich_help_panel=PANEL)
def migrate(data: Data = None) -> None:
    """Create the database's tables, or bring them up to this release."""
    from tilewise import schema
    from tilewise_cli.hosting import startup

    schema.migrate(startup.connect(data).database)


@app.command(rich_help_panel=PANEL)
def api(host: Host = "127.0.0.1", port: Port = 8000, processes: Annotated[int, Option(min=1)] = 2) -> None:
    """Run the API and the pages alone."""
    from tilewise_cli.hosting import startup, web

    web.serve_alone(startup.connect_migrated(), host=host, port=port, processes=processes)


@app.command(rich_help_panel=PANEL)
def worker(
    queue: Annotated[
        Literal["data", "model", "interactive"] | None,
        Option(
            help="data ingests and imports; model trains and scans; interactive outlines by click or box.",
            show_default="data and model",
        ),
    ] = None,
    device: Annotated[str | None, Option(help="Such as cuda:1.", show_default="TILEWISE_DEVICE")] = None,
    supervised: Annotated[bool, Option("--supervised", hidden=True)] = False,
) -> None:
    """Run one worker, which does one job at a time."""
    from tilewise_cli.hosting import startup, supervisor
    from tilewise_worker.tasks.worker import Worker

    if supervised:
        supervisor.follow_parent()
    if queue != "interactive":
        supervisor.yield_the_cpu()
    service = startup.connect_migrated()
    service.settings.device = device or service.settings.device
    Worker(service, [queue] if queue else ["data", "model"]).serve()


@app.command(rich_help_panel=PANEL)
def scheduler() -> None:
    """Run the scheduler, which fires schedules and hands the jobs of lost workers to others."""
    from tilewise.loop.sweeper import Sweeper
    from tilewise.operations.pruning import prune_regularly
    from tilewise_cli.hosting import startup

    with startup.until_stopped() as stop:
        service = startup.connect_migrated()
        Thread(target=prune_regularly, args=[service, stop], daemon=True).start()
        Sweeper(service).run(stop)


@app.command(rich_help_panel=PANEL)
def health() -> None:
    """Exit 1 unless the database, the broker and the file store are within reach."""
    from tilewise_cli.hosting import startup

    service = startup.connect_as_it_is()
    service.broker.check()
    service.files.check()
    echo("ok")


@app.command(rich_help_panel=PANEL)
def reset_password(name: str, data: Data = None) -> None:
    """Set a user's password straight in the database, for an admin who is locked out."""
    from tilewise.accounts import users
    from tilewise.accounts.schemas import PasswordChange
    from tilewise.audit import log
    from tilewise_cli.hosting import startup

    service = startup.connect_as_it_is(data)
    change = PasswordChange(password=read_password(is_new=True))
    with service.transaction() as db:
        user = users.set_password(db, user_id=users.get(db, name=name).id, password=change.password)
        log.record(db, "set_password", user.name, user_id=None)


@app.command(rich_help_panel=PANEL)
def openapi() -> None:
    """Print the API's OpenAPI description."""
    from tilewise.api.app import bare_app

    print_json(bare_app().openapi())
