"""Where a command's files go. A destination is checked before the work, and written only after it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from tilewise.errors import InvalidInputError


def check_file(out: Path) -> None:
    if out.is_dir():
        raise InvalidInputError(f"{out} is a folder. Name a file.")
    if not out.absolute().parent.is_dir():
        raise InvalidInputError(f"There is no folder {out.parent}. Create it, or name another.")


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """Yields an empty folder, whose contents appear in `out` if all goes well."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InvalidInputError(
            f"{out} is there already. Name a new or empty folder, so that nothing is lost."
        )
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(
        dir=out if out.exists() else out.absolute().parent, prefix=".tilewise-"
    ) as scratch:
        yield Path(scratch)
        out.mkdir(exist_ok=True)
        for path in list(Path(scratch).iterdir()):
            path.rename(out / path.name)


@contextmanager
def archive_for(out: Path) -> Iterator[Path]:
    """Yields where to download a zip to. It is unpacked into `out`, unless that is itself named as a zip."""
    if out.suffix.lower() == ".zip":
        check_file(out)
        yield out
        return
    with new_folder(out) as folder:
        archive = folder / ".download.zip"
        yield archive
        with ZipFile(archive) as packed:
            packed.extractall(folder)
        archive.unlink()
