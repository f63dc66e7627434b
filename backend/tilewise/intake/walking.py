"""The files in a folder and all under it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_SYSTEMS_OWN = re.compile(r"\.|__MACOSX$|Thumbs\.db$|desktop\.ini$")


def files_under(folder: Path) -> Iterator[Path]:
    """Not hidden ones, as rsync's are until they are whole. Links to folders are not followed."""

    def refuse(error: OSError) -> None:
        if error.filename == str(folder):
            raise error

    for parent, folders, files in os.walk(folder, onerror=refuse):
        closed = [name for name in folders if not _can_enter(Path(parent, name))]
        folders[:] = [name for name in folders if not _SYSTEMS_OWN.match(name) and name not in closed]
        # A folder that is not entered is listed in place of its files, so that it is not passed over unseen.
        yield from (Path(parent, name) for name in files + closed if not _SYSTEMS_OWN.match(name))


def shown(path: Path) -> str:
    """As text that can be stored and sent, whatever bytes the file system holds."""
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", path.as_posix())


def _can_enter(folder: Path) -> bool:
    return not folder.is_symlink() and os.access(folder, os.R_OK | os.X_OK)
