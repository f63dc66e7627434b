"""All the files of one date of a scene, and opening them as one raster."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tilewise.errors import InvalidInputError
from tilewise.raster.gdal import gdal_environment
from tilewise.raster.mosaic import Mosaic
from tilewise.raster.naming import colour_bands, part_position, sidecar_names
from tilewise.raster.sharpening import Sharpened
from tilewise.raster.sidecars import read_sidecars
from tilewise.raster.source import Source, open_raster
from tilewise.raster.stack import Stack
from tilewise.raster.strips import Raster, SourceRaster
from tilewise.raster.systems import parse_crs


@dataclass(frozen=True)
class Delivery:
    parts: tuple[Source, ...]
    """One raster; or several to mosaic or, if they are named as bands, to stack."""
    pan: tuple[Source, ...] = ()
    """The parts of a panchromatic band to sharpen them with."""
    sidecars: tuple[Source, ...] = ()
    """Each counts for the parts that it is named after."""
    crs: str | None = None
    """For parts that state none."""
    bands: tuple[int, ...] | None = None
    """Those to show as red, green and blue, or one to show as grey. Numbered from 1."""


Date = Source | Delivery


@contextmanager
def open_date(date: Date, *, scratch: Path | None = None) -> Iterator[Raster]:
    """Reads only headers and sidecars, and raises if they show that it cannot be ingested."""
    delivery = date if isinstance(date, Delivery) else Delivery((date,))
    wanted = {name for part in delivery.parts + delivery.pan for name in sidecar_names(part.file_name)}
    for sidecar in delivery.sidecars:
        if sidecar.file_name.lower() not in wanted:
            raise InvalidInputError(
                f"{sidecar.name} is not named as a sidecar of {delivery.parts[0].name}. "
                "Give it the raster's name, with its own extension."
            )
    with gdal_environment(), ExitStack() as stack:

        def whole(parts: tuple[Source, ...], bands: tuple[int, ...] | None) -> Raster:
            open_part = partial(_open_part, delivery=delivery, bands=bands)
            if colour_bands([part.name for part in parts]):
                return Stack(
                    [stack.enter_context(open_part(part, bands=None)) for part in parts], bands=bands
                )
            if len(parts) > 1:
                return Mosaic(parts, open_part)
            _check_alone(parts[0], raster := stack.enter_context(open_part(parts[0])), delivery)
            return raster

        raster = whole(delivery.parts, delivery.bands)
        yield Sharpened(raster, whole(delivery.pan, None), scratch=scratch) if delivery.pan else raster


def _check_alone(part: Source, raster: Raster, delivery: Delivery) -> None:
    """The RPCs of a whole image would put any part of it where R1C1 lies."""
    if raster.header.grid.georeferencing.crs or part_position(part.file_name) in (None, (1, 1)):
        return
    shared = [sidecar for sidecar in delivery.sidecars if not part_position(sidecar.file_name)]
    if read_sidecars(part, shared).rpcs:
        raise InvalidInputError(
            f"{part.name} is placed only by the RPCs of its whole image. Import it with the other parts."
        )


@contextmanager
def _open_part(part: Source, *, delivery: Delivery, bands: tuple[int, ...] | None) -> Iterator[SourceRaster]:
    with ExitStack() as stack:
        dataset = stack.enter_context(open_raster(part))
        sidecars = read_sidecars(part, delivery.sidecars)
        mask = stack.enter_context(open_raster(sidecars.mask)) if sidecars.mask else None
        if sidecars.mask and mask and mask.shape != dataset.shape:
            raise InvalidInputError(
                f"{sidecars.mask.name} is not the size of {part.name}. Make the mask again, or leave it out."
            )
        crs = parse_crs(delivery.crs) if delivery.crs else None
        yield SourceRaster(part, dataset, sidecars, mask=mask, crs=crs, bands=bands)
