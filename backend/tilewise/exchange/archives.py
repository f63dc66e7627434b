"""Unpacking zip archives. A name in one is only ever a name: its file is stored under a number."""

import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, mkdtemp

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.exchange.names import is_hidden, suffix_of
from tilewise.raster.source import Source

MAX_FILES = 200_000
MAX_UNPACKED_BYTES = 2**33
MAX_GROWTH = 200
"""How many times its own size an archive may unpack to, once that is past `_SMALL_BYTES`."""

_SMALL_BYTES = 2**30
_SMALL_TEXT_BYTES = 2**24
"""Parsed text takes many times its size in memory, and unlike an empty mask it never packs that well."""
_TEXT = (".json", ".geojson", ".csv", ".tsv", ".txt")


@contextmanager
def unpacked(sources: Sequence[Source]) -> Iterator[list[Source]]:
    """The same files, with each archive replaced by those in it, named as `labels.zip/masks/one.png`."""
    with TemporaryDirectory(prefix="tilewise-") as folder:
        files: list[Source] = []
        for source in sources:
            is_archive = suffix_of(source.name) == ".zip"
            files += _unpack(source, Path(mkdtemp(dir=folder))) if is_archive else [source]
        yield files


def _unpack(source: Source, folder: Path) -> Iterator[Source]:
    try:
        with zipfile.ZipFile(source.path) as archive:
            members = [one for one in archive.infolist() if not one.is_dir() and not is_hidden(one.filename)]
            _check(source, members)
            for number, member in enumerate(members):
                path = folder / str(number)
                with archive.open(member) as packed, path.open("wb") as file:
                    shutil.copyfileobj(packed, file)  # which stops at the size that was checked
                inner = PureWindowsPath(member.filename).as_posix().lstrip("/")
                yield Source(path, f"{source.name}/{inner}")
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise InvalidInputError(
            f"{source.name} is damaged, or is not a zip archive. Make or download it again."
        ) from error


def _check(source: Source, members: list[zipfile.ZipInfo]) -> None:
    size = sum(member.file_size for member in members)
    most = min(MAX_UNPACKED_BYTES, max(_SMALL_BYTES, source.path.stat().st_size * MAX_GROWTH))
    if len(members) > MAX_FILES or size > most:
        raise TooLargeError(
            f"{source.name} unpacks to {len(members):,} files and {size:,} bytes; its limits are "
            f"{MAX_FILES:,} and {most:,}. Split it, or leave the imagery out."
        )
    text = sum(member.file_size for member in members if suffix_of(member.filename) in _TEXT)
    if text > max(_SMALL_TEXT_BYTES, source.path.stat().st_size * MAX_GROWTH):
        raise TooLargeError(
            f"{source.name} unpacks to {text:,} bytes of text, over {MAX_GROWTH} times its size. "
            "Send its files unpacked."
        )
    for member in members:
        if stat.S_ISLNK(member.external_attr >> 16):
            fault = "a link. Put the file itself in the archive"
        elif member.flag_bits & 1:
            fault = "encrypted. Make the archive again without a password"
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods without a bound on memory.
            fault = "compressed by an unusual method. Make the archive again with Deflate"
        else:
            continue
        raise InvalidInputError(f"{member.filename} in {source.name} is {fault}.")
