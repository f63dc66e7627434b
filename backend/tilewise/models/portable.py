"""A model as files that travel: safetensors, and a JSON description. Reading them runs no code."""

import hashlib
import io
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import safetensors
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from tilewise.errors import InvalidInputError, TooLargeError, describe_faults
from tilewise.fields import Input, Name, Polygons
from tilewise.projects.terms import Kind

WEIGHTS, DESCRIPTION = "model.safetensors", "model.json"
FORMAT_VERSION = 1
MOST_BYTES = {WEIGHTS: 2**30, DESCRIPTION: 2**26}

_MOST_GROWTH = 10
"""Weights hardly pack at all."""
_PICKLE = b"\x80"
_WAY_OUT = "Give the zip or the folder that `tilewise models export` makes."


class Thresholds(Input):
    body: float
    core: float
    peak: float
    smallest_area: float


class Checkpoint(BaseModel):
    """What learning stored beside the weights. Only what it acts on is checked."""

    model_config = ConfigDict(extra="allow")

    architecture: Name
    shrink: int = Field(default=1, ge=1, le=8)
    thresholds: list[Thresholds] = []
    threshold: float | None = Field(default=None, gt=0, lt=1)


class Ground(Input):
    """A part of one scene."""

    content_hash: str
    width: int = Field(gt=0)
    in_pixels: Polygons
    on_earth: Polygons | None

    @field_validator("in_pixels", "on_earth")
    @classmethod
    def _are_polygons(cls, polygons: Polygons | None) -> Polygons | None:
        if polygons and not all(part and min(map(len, part)) > 3 for part in polygons):
            raise ValueError("a ring has fewer than four points")
        return polygons


class Description(Input):
    format_version: Literal[1] = 1
    kind: Kind
    classes: list[Name] = Field(min_length=1)
    network: Name
    tile_size: int = Field(ge=16, le=1024)
    resolution: Annotated[float, Field(gt=0)] | None
    checkpoint: Checkpoint
    scores: dict[str, int | float | None]
    origin: str = Field(max_length=1000)
    weights_sha256: str
    trained_on: list[Ground] = Field(fail_fast=True)

    @model_validator(mode="after")
    def _has_its_thresholds(self) -> Self:
        stored = self.checkpoint
        is_whole = (
            "shrink" in stored.model_fields_set if self.kind == "objects" else stored.threshold is not None
        )
        if not is_whole or len(self.classes) != (len(stored.thresholds) if self.kind == "objects" else 1):
            raise ValueError("its checkpoint does not have a threshold for each of its classes")
        return self


class _Versioned(BaseModel):
    format_version: int


@dataclass(frozen=True)
class Portable:
    description: Description
    weights: bytes

    def packed(self) -> bytes:
        buffer = io.BytesIO()
        with ZipFile(buffer, "w") as archive:
            text = self.description.model_dump_json(indent=1, exclude_unset=True)
            archive.writestr(DESCRIPTION, text, ZIP_DEFLATED)
            archive.writestr(WEIGHTS, self.weights)
        return buffer.getvalue()


def read(path: Path, *, name: str) -> Portable:
    """From a zip, or a folder."""
    files = _in_folder(path, name) if path.is_dir() else _in_zip(path, name)
    try:
        if (version := _Versioned.model_validate_json(files[DESCRIPTION]).format_version) > FORMAT_VERSION:
            raise InvalidInputError(f"{name} is in format {version}, from a later release. Upgrade Tilewise.")
        description = Description.model_validate_json(files[DESCRIPTION])
    except ValidationError as error:
        faults = describe_faults(error.errors())
        raise InvalidInputError(f"The {DESCRIPTION} of {name} is faulty: {faults} {_WAY_OUT}") from error
    try:
        safetensors.deserialize(files[WEIGHTS])  # type: ignore[no-untyped-call]
    except safetensors.SafetensorError as error:
        if files[WEIGHTS].startswith((_PICKLE, b"PK")):
            raise _pickled(name) from error
        raise InvalidInputError(
            f"The weights in {name} are cut short or damaged. Export it again."
        ) from error
    if hashlib.sha256(files[WEIGHTS]).hexdigest() != description.weights_sha256:
        raise InvalidInputError(f"The weights in {name} are not those that it describes. Export it again.")
    return Portable(description, files[WEIGHTS])


def _in_folder(folder: Path, name: str) -> dict[str, bytes]:
    _check_sizes({path.name: path.stat().st_size for path in folder.iterdir() if path.is_file()}, name)
    return {part: (folder / part).read_bytes() for part in MOST_BYTES}


def _in_zip(path: Path, name: str) -> dict[str, bytes]:
    try:
        with ZipFile(path) as archive:
            members = {Path(member.filename).name: member for member in archive.infolist()}
            if "data.pkl" in members:  # as torch.save writes
                raise _pickled(name)
            _check_sizes({part: member.file_size for part, member in members.items()}, name)
            if members[WEIGHTS].file_size > _MOST_GROWTH * path.stat().st_size:
                raise TooLargeError(f"{name} unpacks to over {_MOST_GROWTH} times its size. {_WAY_OUT}")
            return {part: _unpacked(archive, members[part], name) for part in MOST_BYTES}
    except (BadZipFile, zlib.error, RuntimeError) as error:
        with path.open("rb") as file:
            if file.read(1) == _PICKLE and not name.endswith(".safetensors"):
                raise _pickled(name) from error
        raise InvalidInputError(f"{name} is not a zip that can be read. {_WAY_OUT}") from error


def _unpacked(archive: ZipFile, member: ZipInfo, name: str) -> bytes:
    """Python bounds its memory only for Deflate, and only when it is told how much to read."""
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InvalidInputError(f"{name} is compressed by an unusual method. {_WAY_OUT}")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _check_sizes(sizes: dict[str, int], name: str) -> None:
    for part, most in MOST_BYTES.items():
        if part not in sizes:
            raise InvalidInputError(f"{name} holds no {part}. {_WAY_OUT}")
        if sizes[part] > most:
            raise TooLargeError(f"The {part} of {name} takes {sizes[part]:,} bytes; the limit is {most:,}.")


def _pickled(name: str) -> InvalidInputError:
    return InvalidInputError(f"{name} is a pickle, which can run any code when it is loaded. {_WAY_OUT}")
