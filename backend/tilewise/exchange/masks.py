"""Reading labels from mask images, strip by strip, so that a mask may be as large as its scene."""

from collections.abc import Iterator

import numpy as np
from affine import Affine
from numpy.typing import NDArray
from rasterio import features
from rasterio.enums import MaskFlags
from rasterio.io import DatasetReader
from rasterio.windows import Window
from shapely import MultiPolygon, Polygon, box
from shapely.geometry import shape

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.exchange.joining import join_touching
from tilewise.exchange.truth import CHANGED_SHARE
from tilewise.raster.bands import band_roles
from tilewise.raster.source import Source, reading_pixels
from tilewise.raster.strips import STRIP_HEIGHT

MAX_REGIONS = 500_000

_HALF = 127
_NEARLY_WHITE = 230
_FEW_GREYS = 8
_MOST_MIDTONES = 0.2
_CLEAR = -(2**62)
_SHIFTS = np.array([[16], [8], [0]])


class Mask:
    """A mask's distinct values, and what they mean. The `_*_numbers` methods give each one a number, or 0."""

    def __init__(self, source: Source, dataset: DatasetReader, *, nodata: float | None) -> None:
        self._source = source
        self._dataset = dataset
        self._roles = band_roles(dataset)
        self._is_rgb = len(set(self._roles.rgb)) == 3
        if dataset.count - bool(self._roles.alpha) != 1 and not self._roles.ready_to_show:
            raise InvalidInputError(
                f"{source.name} has {dataset.count} bands of {dataset.dtypes[0]}, so it is not a mask. "
                "Give one band, or 8-bit RGB."
            )
        found = [np.unique(values, return_counts=True) for _, values in self._value_strips()]
        self._values, inverse = np.unique(np.hstack([values for values, _ in found]), return_inverse=True)
        self._counts = np.bincount(inverse, np.hstack([counts for _, counts in found]))
        if self._roles.alpha and self._values.tolist() == [_CLEAR, 0]:
            raise InvalidInputError(
                f"{source.name} is only black and transparent, so what it marks is unclear. "
                "Save it without transparency, with marks in white on black."
            )
        self._opaque = np.where(self._values == _CLEAR, 0, self._values)
        channels = self._channels()
        self._is_grey = bool((channels == channels[0]).all())
        levels = channels.max(axis=0)
        stored = self._opaque if self._roles.palette else levels
        # Rasterising tools declare their background of 0 as nodata, and 255 beside 254 is a smoothed white.
        is_meant = nodata != 0 and not (nodata == 255 and 254 in stored)
        self._is_nodata = (stored == nodata) & is_meant
        self._levels = np.where(self._is_nodata, 0, levels)
        # What is clear is the background only where the mask has no other.
        is_clear = self._values == _CLEAR
        self._is_unlabelled = self._is_nodata | is_clear & (levels[~is_clear] == 0).any()
        self._check_values(np.unique(stored[(stored != 0) & ~self._is_nodata]).tolist())

    @property
    def has_marks(self) -> bool:
        return bool(self._levels.any())

    @property
    def has_nodata(self) -> bool:
        return bool(self._is_nodata.any())

    def nodata_is_mostly_inside(self) -> bool:
        """As marks are. A collar reaches the edge."""
        whole = box(0, 0, self._dataset.width, self._dataset.height)
        regions = [outline for _, outline in self._regions(self._is_nodata.astype(np.int64))]
        return bool(sum(one.area if whole.contains_properly(one) else -one.area for one in regions) > 0)

    def objects(self, *, classes: int) -> list[tuple[int, MultiPolygon]]:
        """The class index and outline of each object: pixels of one value that touch, if only at a corner.

        With several classes, the value 1 marks the first class (index 0), 2 the second, and so on.
        """
        found = self._regions(self._object_numbers() if classes == 1 else self._class_numbers(classes))
        return [(number - 1 if classes > 1 else 0, outline) for number, outline in found]

    def changed_ground(self) -> list[MultiPolygon]:
        return [outline for _, outline in self._regions(self._change_numbers().clip(max=1))]

    def unlabelled_ground(self) -> list[MultiPolygon]:
        return [outline for _, outline in self._regions(self._is_unlabelled.astype(np.int64))]

    def changed(self, windows: NDArray[np.int64]) -> NDArray[np.bool_]:
        """For each of the (tiles, 4) windows, whether more than a tenth of its pixels are marked."""
        x, y, widths, heights = windows.T
        counts = np.zeros(len(windows), dtype=np.int64)
        for top, strip in self._strips(self._change_numbers()):
            sums = np.pad((strip > 0).cumsum(0, dtype=np.int32).cumsum(1, dtype=np.int32), (1, 0))
            upper, lower = np.clip([y - top, y + heights - top], 0, len(strip))
            counts += sums[lower, x + widths] - sums[upper, x + widths] - sums[lower, x] + sums[upper, x]
        return np.asarray(counts / (widths * heights) > CHANGED_SHARE)

    def _check_values(self, marks: list[int]) -> None:
        if self._levels.min() < 0:
            raise InvalidInputError(
                f"{self._source.name} holds the negative value {self._levels.min()}. "
                "Declare it as nodata, or set it to 0."
            )
        if 1 < len(marks) < 255 and marks == [*range(1, len(marks)), 255] and not self._is_jpeg():
            raise InvalidInputError(
                f"{self._source.name} holds 255 beside the value {marks[-2]}, so 255 may be a mark or ground "
                "to ignore. Declare it as nodata with gdal_translate -a_nodata 255, or give it another value."
            )

    def _regions(self, numbers: NDArray[np.int64]) -> list[tuple[int, MultiPolygon]]:
        if not numbers.any():
            return []
        regions: list[Polygon] = []
        region_numbers: list[int] = []
        for top, strip in self._strips(numbers):
            for region, number in features.shapes(strip, strip > 0, transform=Affine.translation(0, top)):
                regions.append(shape(region))
                region_numbers.append(int(number))
                if len(regions) > MAX_REGIONS:
                    raise TooLargeError(
                        f"{self._source.name} has more than {MAX_REGIONS:,} separate regions. "
                        "Check that it is a mask and not an image."
                    )
        return [(region_numbers[first], whole) for first, whole in join_touching(regions, region_numbers)]

    def _object_numbers(self) -> NDArray[np.int64]:
        if self._is_noisy():
            return self._above(self._levels.max() / 2)
        return np.where(self._levels > 0, np.arange(1, len(self._levels) + 1), 0)

    def _class_numbers(self, classes: int) -> NDArray[np.int64]:
        way_out = f"Save it as a one-band PNG or GeoTIFF: 0 for background, 1 to {classes} for the classes."
        if self._is_rgb and not self._is_grey:
            raise InvalidInputError(f"{self._source.name} is in colour, which names no class. {way_out}")
        numbers = self._opaque * ~self._is_nodata if self._roles.palette else self._levels
        if numbers.max() > classes:
            raise InvalidInputError(
                f"{self._source.name} holds the value {numbers.max()}, "
                f"but there are {classes} classes. {way_out}"
            )
        return np.asarray(numbers)

    def _change_numbers(self) -> NDArray[np.int64]:
        return self._above(_HALF) if self._is_grey and self._levels.max() > _HALF else self._object_numbers()

    def _strips(self, numbers: NDArray[np.int64]) -> Iterator[tuple[int, NDArray[np.int32]]]:
        """The top row of each strip, and its pixels' numbers."""
        for top, values in self._value_strips():
            yield top, numbers.astype(np.int32)[np.searchsorted(self._values, values)]

    def _value_strips(self) -> Iterator[tuple[int, NDArray[np.int64]]]:
        """One whole number a pixel, with colours packed as 0xRRGGBB."""
        width, height = self._dataset.width, self._dataset.height
        has_mask_band = self._dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]
        for top in range(0, height, STRIP_HEIGHT):
            window = Window(0, top, width, min(STRIP_HEIGHT, height - top))
            with reading_pixels(self._source):
                bands = self._dataset.read(window=window)
                shown = self._dataset.read_masks(1, window=window) > 0 if has_mask_band else True
            if self._roles.alpha:
                shown = bands[-1] > 0
            if bands.dtype.kind in "fc":
                shown &= (np.abs(bands) <= 2**53).all(axis=0)
                bands = np.where(shown, bands.real, 0)
                if (bands % 1).any():
                    raise InvalidInputError(
                        f"{self._source.name} holds fractions. If they are probabilities, threshold them."
                    )
            values = bands[0].astype(np.int64)
            if self._is_rgb:
                values = values << 16 | bands[1].astype(np.int64) << 8 | bands[2]
            yield top, np.where(shown, values, _CLEAR)

    def _channels(self) -> NDArray[np.int64]:
        """(3 or 1, values): the colour or the number that each value stands for."""
        if self._roles.colours:
            colours = np.array(self._roles.colours).T.take(self._opaque, axis=1, mode="clip")
            if colours.any() and not colours.any(axis=0).all():  # black is background, whatever its index
                return np.asarray(colours)
        return self._opaque >> _SHIFTS & 255 if self._is_rgb else self._opaque[None]

    def _above(self, threshold: float) -> NDArray[np.int64]:
        doubtful = np.abs(self._levels - threshold) < threshold / 2
        if doubtful.sum() > _FEW_GREYS and np.average(doubtful, weights=self._counts) > _MOST_MIDTONES:
            raise InvalidInputError(
                f"{self._source.name} is full of midtones, like a photograph. "
                "Give a mask, with marks in white on black."
            )
        return (self._levels > threshold).astype(np.int64)

    def _is_jpeg(self) -> bool:
        compression = self._dataset.tags(ns="IMAGE_STRUCTURE").get("COMPRESSION", self._dataset.driver)
        return bool(compression.endswith("JPEG"))

    def _is_noisy(self) -> bool:
        """Compression and smoothing leave many greys too, but unlike numbering, mostly near white."""
        if self._is_jpeg():
            return True
        bright = self._levels > _HALF
        return bool(
            self._is_grey
            and self._levels.max() <= 255
            and len(np.unique(self._levels[bright])) > _FEW_GREYS
            and self._counts[self._levels >= _NEARLY_WHITE].sum() > self._counts[bright].sum() / 2
        )
