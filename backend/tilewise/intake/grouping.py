"""Which files make one date of one scene: its parts, its panchromatic band and their sidecars."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from tilewise.errors import InvalidInputError
from tilewise.intake import names
from tilewise.intake.footprints import Footprints, overlap
from tilewise.intake.layers import (
    SAME_GROUND,
    are_passes_apart,
    band_sets,
    is_false_colour,
    lesser_layers,
    take_of,
)
from tilewise.intake.schemas import LeftOut, PlannedDate
from tilewise.raster.description import RasterSummary
from tilewise.raster.naming import IMAGE_SUFFIXES, part_position, scene_name, sidecar_names, whole_name

_PREVIEW = names.alone(r"browse|thumb(?:nail)?s?|preview|quick-?look|icon|layout|logo|pvi")
_QUALITY = names.alone(r"udm2?|qa_(?:pixel|radsat)|msk_\w+")
_LABELS = re.compile(r"(?:^|/)(?:masks?|labels?|targets?|truth|gt|annotations?)/[^/]*$", re.IGNORECASE)
# Maxar writes P2AS and M2AS for a product level, and Airbus P and MS.
_PAN = names.alone(r"pan|panchro(?:matic)?|p|p[123][a-z]s")
_COLOUR = names.alone(r"ms\d?|mul|multi(?:spectral)?|xs|m[123][a-z]s")
_SHARPENING = (1.4, 8)
_WAY_OUT = "Import it on its own if it is a scene."
_NOT_RASTERS = {
    **dict.fromkeys([".ovr", ".rrd", ".aux"], "Overviews are made again at ingest."),
    **dict.fromkeys([".zip", ".tar", ".gz", ".tgz", ".7z"], "It is an archive. Unpack it first."),
    **dict.fromkeys(
        [".msk", ".tfw", ".pgw", ".jgw", ".j2w", ".wld", ".rpb", ".imd"],
        "It is a sidecar, but no raster beside it has its name.",
    ),
}


@dataclass(frozen=True)
class Files:
    parts: Sequence[str]
    pan: Sequence[str] = ()
    sidecars: Sequence[str] = ()


Inspect = Callable[[Files], RasterSummary]
"""Raises InvalidInputError for what ingest would refuse by its header."""


def group(paths: Iterable[str], inspect: Inspect) -> tuple[list[PlannedDate], list[LeftOut]]:
    """Every path is in a date, or is left out with its reason."""
    ordered = sorted(paths, key=names.natural)
    sidecars = _sidecars(ordered)
    attached = {path for own in sidecars.values() for path in own}
    rasters = [path for path in ordered if path not in attached]
    reasons = _passed_over(rasters)
    left_out = [LeftOut(path=path, reason=reason) for path, reason in reasons.items()]

    def described(parts: Sequence[str], pan: Sequence[str] = ()) -> PlannedDate:
        own = list(dict.fromkeys(file for part in (*parts, *pan) for file in sidecars[part]))
        path = _renamed(parts[0], scene_name) if len(parts) > 1 else parts[0]
        summary = inspect(Files(parts, pan, own))
        return PlannedDate(path=path, parts=list(parts), pan=list(pan), sidecars=own, raster=summary)

    def header_of(path: str) -> RasterSummary | None:
        try:
            return described([path]).raster
        except InvalidInputError:
            return None

    dates = []
    for parts in _wholes([path for path in rasters if path not in reasons], header_of):
        try:
            dates.append(described(parts))
        except InvalidInputError as error:
            meant = PurePosixPath(parts[0]).suffix.lower() in {*IMAGE_SUFFIXES, ".vrt"}
            reason = str(error) if meant else "It is not imagery, nor the sidecar of any."
            left_out.append(LeftOut(path=parts[0], reason=reason, failed=meant))
            left_out += [LeftOut(path=part, reason=f"It goes with {parts[0]}.") for part in parts[1:]]
    dates = _best_layers(_sharpened(dates, described, left_out), left_out)
    placed = {path for date in dates for path in date.files} | {entry.path for entry in left_out}
    left_out += [
        LeftOut(path=path, reason="Its raster is left out.") for path in ordered if path not in placed
    ]
    return dates, sorted(left_out, key=lambda entry: names.natural(entry.path))


def _sidecars(paths: Sequence[str]) -> dict[str, list[str]]:
    beside = {(path.rpartition("/")[0], names.file_name(path).lower()): path for path in paths}
    found: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        folder, _, name = path.rpartition("/")
        if PurePosixPath(name).suffix.lower() in IMAGE_SUFFIXES:
            found[path] = [beside[folder, own] for own in sidecar_names(name) if (folder, own) in beside]
    return found


def _passed_over(paths: Sequence[str]) -> dict[str, str]:
    reasons, extras = {}, {}
    for path in paths:
        name, suffix = names.file_name(path), PurePosixPath(path).suffix.lower()
        if suffix in _NOT_RASTERS:
            reasons[path] = _NOT_RASTERS[suffix]
        elif suffix in IMAGE_SUFFIXES and _PREVIEW.search(name):
            extras[path] = f"It is named as a browse image. {_WAY_OUT}"
        elif suffix in IMAGE_SUFFIXES and _QUALITY.search(name):
            extras[path] = f"It is named as a quality mask. {_WAY_OUT}"
    images = [path for path in paths if PurePosixPath(path).suffix.lower() in IMAGE_SUFFIXES]
    labels = [path for path in images if _LABELS.search(path)]
    if len(labels) < len(images):
        reasons |= dict.fromkeys(labels, f"It is in a folder of labels. {_WAY_OUT}")
    return reasons | (extras if len(images) > 1 else {})


def _renamed(path: str, rename: Callable[[str], str]) -> str:
    folder, slash, name = path.rpartition("/")
    return folder + slash + rename(name)


def _wholes(paths: Sequence[str], header_of: Callable[[str], RasterSummary | None]) -> Iterator[list[str]]:
    """The files of each stack, mosaic or lone raster."""
    stacks = list(band_sets(paths, header_of))
    yield from stacks
    stacked, wholes = {path for stack in stacks for path in stack}, defaultdict(list)
    for path in paths:
        if path not in stacked:
            wholes[_renamed(path, whole_name), part_position(names.file_name(path)) is None].append(path)
    for parts in wholes.values():
        # Vendors place their parts. Pictures that only have such names are a user's own chips.
        are_chips = len(parts) > 1 and (first := header_of(parts[0])) and not first.georeferenced
        yield from ([part] for part in parts) if are_chips else [parts]


def _best_layers(dates: list[PlannedDate], left_out: list[LeftOut]) -> list[PlannedDate]:
    """One scene for each take, and no mask in the place of imagery that cannot be read."""
    broken = {take_of(entry.path): entry.path for entry in left_out if entry.failed}
    reasons = {
        date.path: f"It is another layer of {names.file_name(best.path)}. {_WAY_OUT}"
        for date, best in lesser_layers(dates)
    } | {
        date.path: f"It goes with {other}."
        for date in dates
        if take_of(date.path)[1] != names.words(names.stem(names.file_name(date.path)))
        and (other := broken.get(take_of(date.path)))
    }
    for date in dates:
        left_out += [
            LeftOut(path=part, reason=reasons[date.path])
            for part in date.parts + date.pan
            if date.path in reasons
        ]
    return [date for date in dates if date.path not in reasons]


def _sharpened(
    dates: list[PlannedDate],
    described: Callable[[Sequence[str], Sequence[str]], PlannedDate],
    left_out: list[LeftOut],
) -> list[PlannedDate]:
    pans = [date for date in dates if date.raster.bands == 1 and _PAN.search(names.in_folders(date.path, 1))]
    colours = [
        date
        for date in dates
        if date.raster.bands >= 3
        and _COLOUR.search(names.in_folders(date.path, 1))
        and not is_false_colour(date.path)
    ]
    ground = Footprints(pans)
    candidates = sorted(
        (
            (colour, pan)
            for colour in colours
            for pan in ground.near(colour)
            if _taken_together(colour, pan) and overlap(colour, pan, share=SAME_GROUND, of=max)
        ),
        key=lambda pair: -SequenceMatcher(None, pair[0].path, pair[1].path).ratio(),
    )
    left = {date.parts[0]: date for date in dates}
    for colour, pan in candidates:
        if pan.parts[0] in left and not left[colour.parts[0]].pan:
            try:
                left[colour.parts[0]] = described(colour.parts, pan.parts)
                del left[pan.parts[0]]
            except InvalidInputError:
                continue
    # Half of a delivery must not become a scene, since scenes are never erased.
    broken = {_either_half(entry.path): entry.path for entry in left_out if entry.failed}
    for half in colours + pans:
        if (other := broken.get(_either_half(half.path))) and left.pop(half.parts[0], None):
            left_out += [LeftOut(path=part, reason=f"It goes with {other}.") for part in half.parts]
    return list(left.values())


def _either_half(path: str) -> str:
    return _PAN.sub("*", _COLOUR.sub("*", _renamed(path, whole_name)))


def _taken_together(colour: PlannedDate, pan: PlannedDate) -> bool:
    coarse, fine = colour.raster, pan.raster
    ratio = (coarse.metres_per_pixel or 0) / (fine.metres_per_pixel or 1)
    if not _SHARPENING[0] <= ratio <= _SHARPENING[1] or names.side(colour.path) != names.side(pan.path):
        return False
    if coarse.acquired and fine.acquired:
        return not are_passes_apart(coarse, fine)
    return names.fullest_date(colour.path) == names.fullest_date(pan.path)
