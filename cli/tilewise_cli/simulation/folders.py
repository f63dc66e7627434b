"""Finding a user's scenes. A scene's name is its file's name without the extension."""

from collections.abc import Collection, Mapping
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from tilewise.errors import InvalidInputError
from tilewise.raster.source import Source

SUFFIXES = {".tif", ".tiff", ".jp2", ".ntf", ".nitf", ".png", ".jpg", ".jpeg", ".webp"}

Found = TypeVar("Found")


def scene_name(file_name: str) -> str:
    """Without folders, written either way, and without an image's extension."""
    path = PureWindowsPath(file_name)
    return path.stem if path.suffix.lower() in SUFFIXES else path.name


def images_in(folder: Path) -> dict[str, Source]:
    if not folder.is_dir():
        raise InvalidInputError(f"{folder} is not a folder. Give the folder that holds the images.")
    images: dict[str, Source] = {}
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            if path.stem in images:
                raise InvalidInputError(
                    f"{images[path.stem].name} and {path} would both be the scene {path.stem!r}. Rename one."
                )
            images[path.stem] = Source(path, str(path))
    if not images:
        raise InvalidInputError(
            f"{folder} holds no images. Put files ending in {', '.join(sorted(SUFFIXES))} directly in it."
        )
    return images


def require_all(names: Collection[str], found: Mapping[str, Found], place: Path) -> Mapping[str, Found]:
    """`found`, if it has something for each scene."""
    if missing := [name for name in names if name not in found]:
        others = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        raise InvalidInputError(
            f"{place} has nothing for the scene {missing[0]!r}{others}. "
            "Add what is missing under the scene's name, or take the scene out."
        )
    return found
