"""The mask files of one import: their sidecars, and what their nodata value means."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from pydantic import TypeAdapter, ValidationError
from rasterio.io import DatasetReader

from tilewise.errors import InvalidInputError
from tilewise.exchange.masks import Mask
from tilewise.exchange.names import mask_sidecars
from tilewise.exchange.reading import Reading
from tilewise.raster.sidecars import Sidecars, read_sidecars
from tilewise.raster.source import Source, open_raster

_USUAL_MARKS = (1, 255)
_ClassTag = TypeAdapter(dict[int, str])


def class_tag(dataset: DatasetReader) -> dict[int, str]:
    """The name of each value, as Tilewise's own masks state it."""
    with suppress(ValidationError):
        return _ClassTag.validate_json(dataset.tags().get("CLASSES", ""))
    return {}


class MaskFiles:
    def __init__(self, masks: Sequence[Source], others: Sequence[Source], reading: Reading) -> None:
        self.masks, self._reading = masks, reading
        by_name = {other.name.lower(): other for other in others}
        self._beside = {
            mask: [by_name[name] for name in mask_sidecars(mask.name) if name in by_name] for mask in masks
        }
        self.sidecar_files = {file for own in self._beside.values() for file in own}
        self._is_mark = cache(self._judge)

    def sidecars(self, source: Source) -> Sidecars:
        return read_sidecars(source, self._beside[source])

    def read(self, source: Source, dataset: DatasetReader) -> Mask:
        """A mask that was written with its scene's profile may declare its only mark as nodata."""
        nodata = self._nodata(source, dataset)
        mask = Mask(source, dataset, nodata=nodata)
        if nodata not in _USUAL_MARKS or mask.has_marks or not mask.has_nodata or class_tag(dataset):
            return mask
        if (is_mark := self._is_mark(nodata)) is None:
            raise InvalidInputError(
                f"It holds only its nodata value, {nodata:g}, and background, so that value may be its marks "
                "or unlabelled ground. If marks, save it with gdal_translate -a_nodata none; if not, with "
                """-mo 'CLASSES={"1": "NAME"}', where NAME is the class."""
            )
        if not is_mark:
            return mask
        self._reading.note(
            f"The masks' nodata value, {nodata:g}, is read as their marks: they have no other."
        )
        return Mask(source, dataset, nodata=None)

    def _nodata(self, source: Source, dataset: DatasetReader) -> float | None:
        stated = self.sidecars(source).nodata
        return dataset.nodata if stated is None else stated

    def _judge(self, nodata: float) -> bool | None:
        """Once for all the masks that declare it. None if none of them shows what it means."""
        verdict = None
        for source in self.masks:
            with suppress(InvalidInputError), open_raster(source) as dataset:
                if self._nodata(source, dataset) == nodata and not class_tag(dataset):
                    mask = Mask(source, dataset, nodata=nodata)
                    if mask.has_marks:
                        return False
                    verdict = verdict or mask.nodata_is_mostly_inside() or None
        return verdict
