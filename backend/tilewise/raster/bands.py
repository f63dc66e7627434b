"""Which bands of a raster show as red, green and blue."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from tilewise.errors import InvalidInputError
from tilewise.raster.description import Colour

_VENDORS_ORDERS = (
    (re.compile(r"IMG_(PHR1|SPOT[67]|PNEO)", re.IGNORECASE), 4, (1, 2, 3), "Airbus's"),
    (re.compile(r"AnalyticMS", re.IGNORECASE), 8, (6, 4, 2), "PlanetScope's"),
)
"""By a file's name and its number of bands."""


@dataclass(frozen=True)
class BandRoles:
    """Bands are numbered from 1."""

    rgb: tuple[int, int, int]
    alpha: int | None = None
    palette: dict[int, tuple[int, int, int, int]] | None = None
    ready_to_show: bool = False
    """True of ordinary 8-bit colour and of palettes, which need no stretch."""
    presumed: str | None = None
    """The band order that was assumed, where the file names none."""

    @property
    def shown(self) -> list[int]:
        """The rows of a (bands, ...) array that are displayed."""
        return [band - 1 for band in self.rgb]

    @property
    def colours(self) -> tuple[Colour, ...] | None:
        return tuple(colour[:3] for colour in self.palette.values()) if self.palette else None


def overridden(detected: BandRoles, chosen: Sequence[int], *, count: int, name: str) -> BandRoles:
    """`chosen` is the user's own red, green and blue, or one band for grey."""
    if len(chosen) not in (1, 3) or not all(1 <= band <= count for band in chosen):
        raise InvalidInputError(
            f"{name} has bands 1 to {count}, so it cannot show {', '.join(map(str, chosen))}. "
            "Choose three of its bands for red, green and blue, or one for grey."
        )
    if detected.palette:
        return detected
    red, green, blue = [*chosen] * (3 // len(chosen))
    # Writers often tag a fourth, infrared band as alpha.
    alpha = None if detected.alpha in chosen else detected.alpha
    is_colour = detected.ready_to_show and len({red, green, blue}) == 3
    return BandRoles((red, green, blue), alpha, ready_to_show=is_colour)


def band_roles(
    dataset: DatasetReader, descriptions: Sequence[str | None] = (), *, name: str = ""
) -> BandRoles:
    meanings = dataset.colorinterp
    has_alpha = dataset.count > 1 and meanings[-1] == ColorInterp.alpha
    alpha = dataset.count if has_alpha else None
    count = dataset.count - has_alpha
    is_8_bit = dataset.dtypes[0] == "uint8"
    if meanings[0] == ColorInterp.palette and dataset.dtypes[0] in ("uint8", "uint16"):
        return BandRoles((1, 1, 1), alpha, dataset.colormap(1), ready_to_show=True)
    if count < 3:
        return BandRoles((1, 1, 1), alpha)
    # Descriptions come first, since writers tag the first three 8-bit bands as RGB unasked.
    for names in (
        [(text or "").lower() for text in descriptions or dataset.descriptions],
        [tag.name for tag in meanings],
    ):
        if {"red", "green", "blue"} <= set(names):
            rgb = (names.index("red") + 1, names.index("green") + 1, names.index("blue") + 1)
            return BandRoles(rgb, alpha, ready_to_show=is_8_bit)
    for pattern, bands, order, vendor in _VENDORS_ORDERS:
        if count == bands and pattern.search(name):
            return BandRoles(order, alpha, ready_to_show=is_8_bit, presumed=vendor)
    if count == 3 or (count == 4 and is_8_bit):
        return BandRoles((1, 2, 3), alpha, ready_to_show=is_8_bit, presumed="red, green, blue")
    if count < 8:
        return BandRoles((3, 2, 1), alpha, presumed="blue, green, red, then infrared")
    if count in (8, 16):
        return BandRoles((5, 3, 2), alpha, presumed="WorldView's")
    return BandRoles((4, 3, 2), alpha, presumed="Sentinel-2's and Landsat 8's")
