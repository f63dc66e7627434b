"""Looking after an installation, on its server."""

import shutil
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Typer, echo

from tilewise_cli.commands.servers import PANEL, Data

app = Typer()


@app.command(rich_help_panel=PANEL)
def backup(
    folder: Annotated[Path, Argument(help="A new folder, or an earlier backup to update.", file_okay=False)],
    data: Data = None,
) -> None:
    """Copy the database and its files as of one moment. People can go on working."""
    from tilewise.operations import backups
    from tilewise_cli.hosting import startup

    made = backups.back_up(startup.connect_as_it_is(data), folder)
    echo(f"Backed up {made.labels:,} labels and {len(made.sha256) - 1:,} files to {folder}.")


@app.command(rich_help_panel=PANEL)
def restore(folder: Annotated[Path, Argument(help="A backup.", exists=True)], data: Data = None) -> None:
    """Fill an empty installation from a backup, whichever database and file store each has."""
    from tilewise.operations import backups
    from tilewise_cli.hosting import startup

    made = backups.restore(startup.connect(data), folder)
    echo(
        f"Restored {made.labels:,} labels and {len(made.sha256) - 1:,} files, as of {made.made_at:%F %T} UTC."
    )


@app.command(rich_help_panel=PANEL)
def doctor(data: Data = None) -> None:
    """Check the database, broker, files, disk, workers, GPU and weights. Exits 1 if any is unwell."""
    from tilewise_cli.hosting import startup
    from tilewise_cli.hosting.doctor import examine

    all_well = True
    for subject, well, text in examine(startup.connect(data)):
        echo(f"{'ok' if well else 'FAILED':<8}{subject:<21}{text}")
        all_well &= well
    raise Exit(0 if all_well else 1)


@app.command(rich_help_panel=PANEL)
def weights(folder: Annotated[Path, Argument(file_okay=False)]) -> None:
    """Fetch the pretrained weights into a folder, to carry to a site with no internet."""
    from tilewise.files import FileStore
    from tilewise_worker.learning import pretrained

    for name in pretrained.PUBLISHERS:
        with FileStore(folder).writing(f"{name}/{pretrained.WEIGHTS_FILE}") as partial:
            shutil.copyfile(pretrained.locate(name, None), partial)
        echo(name)
    echo(f"Set TILEWISE_WEIGHTS to {folder.absolute()}, or to where you copy it.")
