"""All the files of one date of a scene, and opening them as one raster."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tilewise.errors import InvalidInputError
from tilewise.raster.gdal import gdal_environment
from tilewise.raster.mosaic import Mosaic
from tilewise.raster.naming import sidecar_names
from tilewise.raster.sharpening import Sharpened
from tilewise.raster.sidecars import parse_crs, read_sidecars
from tilewise.raster.source import Source, open_raster
from tilewise.raster.strips import Raster, SourceRaster


@dataclass(frozen=True)
class Delivery:
    parts: tuple[Source, ...]
    """One raster, or several to mosaic."""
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
            return Mosaic(parts, open_part) if len(parts) > 1 else stack.enter_context(open_part(parts[0]))

        raster = whole(delivery.parts, delivery.bands)
        yield Sharpened(raster, whole(delivery.pan, None), scratch=scratch) if delivery.pan else raster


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
