"""Reading from import folders, and from nowhere else on the server. Nothing in them is ever written."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tilewise.errors import ConflictError, InvalidInputError, NotFoundError, TooLargeError
from tilewise.intake.schemas import MAX_FILES, LeftOut
from tilewise.intake.walking import files_under, shown
from tilewise.raster.source import Source
from tilewise.settings import Settings

_CHUNK_BYTES = 2**22

Version = tuple[int, int, int, int]


@dataclass(frozen=True)
class Listing:
    files: dict[str, Source]
    versions: dict[str, Version]
    left_out: list[LeftOut]

    def digest(self, paths: Iterable[str]) -> str:
        """Changes when any of these files does."""
        stated = sorted((path, self.versions.get(path)) for path in paths)
        return hashlib.sha256(repr(stated).encode()).hexdigest()[:32]

    def chunks(self, path: str) -> Iterator[bytes]:
        """Raises unless it is the very file that was listed, from first byte to last."""
        with self.files[path].path.open("rb") as file:
            while _version(os.fstat(file.fileno())) == self.versions[path]:
                chunk = file.read(_CHUNK_BYTES)
                if not chunk:
                    return
                yield chunk
        raise ConflictError(f"{path} changed while it was read. Import it again once it is whole.")


def locate(path: str, settings: Settings) -> Path:
    if not settings.import_folders:
        raise ConflictError("The server has no import folders. Its operator sets TILEWISE_IMPORT_FOLDERS.")
    real = Path(os.path.realpath(settings.import_folders[0] / path))
    if not _is_allowed(real, settings):
        allowed = ", ".join(map(str, settings.import_folders))
        raise InvalidInputError(f"{path} is outside the server's import folders. Choose one in {allowed}.")
    return real


def list_folder(path: str, settings: Settings) -> Listing:
    folder = locate(path, settings)
    try:
        found = list(islice(files_under(folder), MAX_FILES + 1))
    except OSError as error:
        raise NotFoundError(
            f"The folder {folder.name} cannot be listed ({error.strerror}). Check its path on the server."
        ) from error
    if len(found) > MAX_FILES:
        raise TooLargeError(f"{folder.name} holds over {MAX_FILES:,} files. Import its folders one by one.")
    listing = Listing({}, {}, [])
    for file in found:
        name, real = shown(file.relative_to(folder.parent)), Path(os.path.realpath(file))
        try:
            status = _checked(real, name, settings)
        except InvalidInputError as error:
            listing.left_out.append(LeftOut(path=name, reason=str(error), failed=True))
        except FileNotFoundError:  # renamed meanwhile, as a copy is when it is whole
            continue
        else:
            listing.files[name], listing.versions[name] = Source(real, name), _version(status)
    return listing


def _checked(real: Path, name: str, settings: Settings) -> os.stat_result:
    if not _is_allowed(real, settings):
        raise InvalidInputError(f"{name} is a link that leads outside the import folders. Copy the file in.")
    status = real.lstat()
    if not (real.is_file() and os.access(real, os.R_OK)):
        raise InvalidInputError(f"{name} is no plain file or folder that the server may read. Copy it in.")
    if status.st_size > settings.max_upload_bytes:
        raise TooLargeError(f"{name} is past the limit of {settings.max_upload_bytes:,} bytes. Cut it up.")
    return status


def _is_allowed(real: Path, settings: Settings) -> bool:
    """The server's own data is not, even under an import folder: it holds other projects' imagery."""
    inside = any(real.is_relative_to(folder.resolve()) for folder in settings.import_folders)
    return inside and not real.is_relative_to(settings.data.resolve())


def _version(status: os.stat_result) -> Version:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
