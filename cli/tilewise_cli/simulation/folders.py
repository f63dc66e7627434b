"""Finding the images in a user's folders."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeVar

from tilewise.errors import InvalidInputError
from tilewise.exchange.names import stem_of
from tilewise.raster.naming import IMAGE_SUFFIXES

Found = TypeVar("Found")


def images_in(folder: Path) -> dict[str, Path]:
    """By name, whatever its letter case and extension."""
    images: dict[str, Path] = {}
    for path in _images(folder):
        if (other := images.setdefault(stem_of(path.name), path)) != path:
            raise InvalidInputError(f"{other} and {path} would both be the scene {path.stem!r}. Rename one.")
    return images


def pairs_in(before: Path, after: Path) -> dict[str, list[Path]]:
    earlier, later = images_in(before), images_in(after)
    require_all(earlier, later, after)
    require_all(later, earlier, before)
    return {name: [earlier[name], later[name]] for name in earlier}


def require_all(names: Collection[str], found: Mapping[str, Found], place: Path) -> Mapping[str, Found]:
    """`found`, if it has something for each scene."""
    if missing := [name for name in names if name not in found]:
        others = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        raise InvalidInputError(
            f"{place} has nothing for the scene {missing[0]!r}{others}. "
            "Add what is missing under the scene's name, or take the scene out."
        )
    return found


def _images(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InvalidInputError(f"{folder} is not a folder. Give the folder that holds the images.")
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    images = sorted(
        (path for path in visible if path.suffix.lower() in IMAGE_SUFFIXES), key=lambda path: path.name
    )
    if not images:
        raise InvalidInputError(
            f"{folder} holds no images. Put them directly in it, as {', '.join(sorted(IMAGE_SUFFIXES))}."
        )
    return images
