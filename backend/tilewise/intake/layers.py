"""Vendors deliver one take many times over: band by band, in several renderings, and with masks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from tilewise.intake import names
from tilewise.intake.footprints import overlap
from tilewise.intake.schemas import PlannedDate
from tilewise.raster.description import RasterSummary
from tilewise.raster.naming import BAND, IMAGE_SUFFIXES, band_of, colour_bands, scene_name, whole_name

_LAYER = names.alone(
    r"bands|rgb|ned|nir\d*|swir\d*|rededge\d|coastal|visual|pan|ms|masks?"
    r"|tci|scl|aot|wvp|[126]0m"  # Sentinel-2
    r"|s[rt](?:_(?:qa(?:_aerosol)?|cloud_qa|atmos_opacity|atran|cdist|emis|emsd|[dtu]rad))?"
    r"|[sv][az]a|fmask"  # Landsat, as are those above
    r"|analytic(?:ms)?|panchromatic|pansharpened|dn|8b|harmonized"  # Planet
    r"|clouds|water|healthy-vegetation|terrain-shadows|flare|saturation"  # Maxar's ARD
)
_RESOLUTION_FOLDER = re.compile(r"/R[126]0m(?=/)")
_FALSE_COLOUR = names.alone("ned")
"""Pléiades Neo's infrared, red edge and deep blue."""
SAME_GROUND = 0.8
_SAME_PASS_SECONDS = 60


def is_false_colour(path: str) -> bool:
    return bool(_FALSE_COLOUR.search(names.file_name(path)))


def band_sets(paths: Sequence[str], header_of: Callable[[str], RasterSummary | None]) -> Iterator[list[str]]:
    """Files to stack: those on the grid of a red band. One that cannot be read is kept, to fail them all."""
    alike = defaultdict(list)
    for path in paths:
        if band_of(path) and path.lower().endswith(tuple(IMAGE_SUFFIXES)):
            alike[path.rpartition("/")[0], scene_name(names.file_name(path))].append(path)
    for files in alike.values():
        if not (colours := colour_bands(files)):
            continue
        headers = {path: header_of(path) for path in files}
        grids = {
            path: (header.width, header.height, header.footprint)
            for path, header in headers.items()
            if header and header.bands == 1 and header.georeferenced
        }
        # Sheets of a map are named B2, B3 and B4 too, but lie side by side.
        found = [grids.get(path) for path in colours if headers[path]]
        if found and found[0] and all(grid == found[0] for grid in found):
            yield [path for path in files if grids.get(path) == found[0] or not headers[path]]


def lesser_layers(dates: Sequence[PlannedDate]) -> Iterator[tuple[PlannedDate, PlannedDate]]:
    """Each date that is only another layer of a better one, with that one."""
    takes = defaultdict(list)
    for date in dates:
        takes[take_of(date.path)].append(date)
    for layers in takes.values():
        best, *others = sorted(layers, key=_worth, reverse=True)
        for other in others:
            if overlap(best, other, share=SAME_GROUND, of=max) and not are_passes_apart(
                best.raster, other.raster
            ):
                yield other, best


def are_passes_apart(one: RasterSummary, other: RasterSummary) -> bool:
    apart = one.acquired and other.acquired and abs(one.acquired - other.acquired)
    return bool(apart and apart.total_seconds() > _SAME_PASS_SECONDS)


def take_of(path: str) -> tuple[str, str]:
    """Its folder, and its name less every word that names a layer."""
    folder = _RESOLUTION_FOLDER.sub("", path).rpartition("/")[0]
    name = names.stem(whole_name(names.file_name(path)))
    return folder, names.words(BAND.sub("", _LAYER.sub("", name)))


def _worth(date: PlannedDate) -> tuple[bool, bool, bool, float, int, bool]:
    raster = date.raster
    metres = float(f"{raster.metres_per_pixel or 0:.2g}")
    is_colour, is_deep = len(set(raster.rgb_bands)) == 3, raster.dtype != "uint8"
    return raster.georeferenced, is_colour, not is_false_colour(date.path), -metres, raster.bands, is_deep
