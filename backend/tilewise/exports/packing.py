"""Many files as one to download."""

from collections.abc import Callable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

_COMPRESSED = {".png", ".tif"}


def pack(folder: Path, archive: Path, *, progress: Callable[[float], None]) -> None:
    """Takes each file out of the folder, so that the disk never holds it twice."""
    paths = sorted(folder.rglob("*"))
    with ZipFile(archive, "w", compresslevel=1) as packed:
        for done, path in enumerate(paths):
            progress(done / len(paths))
            method = ZIP_STORED if path.suffix in _COMPRESSED else ZIP_DEFLATED
            packed.write(path, path.relative_to(folder), method)
            if path.is_file():
                path.unlink()
