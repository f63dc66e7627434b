"""A multispectral raster at the resolution of its panchromatic band, by GDAL's weighted Brovey method."""

from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from affine import Affine
from numpy.typing import NDArray
from rasterio.io import DatasetReader, MemoryFile
from rasterio.windows import Window

from tilewise.errors import InvalidInputError
from tilewise.raster.alignment import common_grid, part_of, strips_on
from tilewise.raster.source import check_row
from tilewise.raster.strips import Raster, Strip

_COLUMNS_AT_ONCE = 2048


class Sharpened(Raster):
    def __init__(self, colour: Raster, pan: Raster, *, scratch: Path | None) -> None:
        self._colour, self._pan, self._scratch = colour, pan, scratch
        coarse, fine = colour.header, pan.header
        if fine.bands - bool(fine.roles.alpha) != 1 or not (coarse.interpolates and fine.interpolates):
            raise InvalidInputError(
                f"{fine.name} cannot sharpen {coarse.name}: that takes one panchromatic band, and neither "
                "palettes nor complex values. Import them one at a time."
            )
        dtype = np.result_type(coarse.dtype, fine.dtype)
        self.header = replace(
            coarse,
            grid=common_grid(fine, coarse),
            dtype=dtype,
            roles=replace(coarse.roles, ready_to_show=coarse.roles.ready_to_show and dtype == np.uint8),
            acquired=coarse.acquired or fine.acquired,
        )
        check_row(coarse.name, width=self.header.grid.width, pixel_bytes=self.header.pixel_bytes)

    def strips(self, window: Window | None = None) -> Generator[Strip, None, None]:
        grid = part_of(self.header.grid, window) if window else self.header.grid
        spectral = self.header.bands - bool(self.header.roles.alpha)
        with (
            closing(strips_on(grid, self._colour, scratch=self._scratch)) as colours,
            closing(strips_on(grid, self._pan, scratch=self._scratch)) as pans,
        ):
            for colour, pan in zip(colours, pans, strict=True):
                values = colour.values.astype(self.header.dtype, copy=False)
                for left in range(0, grid.width, _COLUMNS_AT_ONCE):
                    columns = slice(left, left + _COLUMNS_AT_ONCE)
                    bands = values[:spectral, :, columns]
                    bands[:] = _brovey(pan.values[:1, :, columns].astype(values.dtype), bands)
                yield Strip(colour.top, values, colour.valid & pan.valid)


def _brovey(pan: NDArray[Any], bands: NDArray[Any]) -> NDArray[Any]:
    """GDAL is given copies in memory: a VRT would open the user's own files with any driver."""
    count, height, width = bands.shape
    with ExitStack() as stack:
        memory = stack.enter_context(MemoryFile())
        layout = {"count": count + 1, "height": height, "width": width, "interleave": "band"}
        with memory.open(driver="GTiff", dtype=bands.dtype, transform=Affine.scale(2, -2), **layout) as copy:
            copy.write(np.concatenate([pan, bands]))

        def band(number: int) -> str:
            return f"<SourceFilename>{memory.name}</SourceFilename><SourceBand>{number}</SourceBand>"

        spectral = "".join(
            f'<SpectralBand dstBand="{number}">{band(number + 1)}</SpectralBand>'
            for number in range(1, count + 1)
        )
        recipe = (
            '<VRTDataset subClass="VRTPansharpenedDataset"><PansharpeningOptions>'
            f"<Resampling>Nearest</Resampling><PanchroBand>{band(1)}</PanchroBand>{spectral}"
            "</PansharpeningOptions></VRTDataset>"
        )
        return np.asarray(stack.enter_context(closing(DatasetReader(recipe, driver=["VRT"]))).read())
