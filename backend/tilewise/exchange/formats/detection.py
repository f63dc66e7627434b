"""Telling the formats of some files apart."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from tilewise.errors import InvalidInputError
from tilewise.exchange.coco import parse_coco
from tilewise.exchange.documents import read_json
from tilewise.exchange.formats.answers import csv_entries
from tilewise.exchange.formats.class_lists import is_class_list, read_class_list
from tilewise.exchange.formats.coco import coco_entries
from tilewise.exchange.formats.features import feature_entries
from tilewise.exchange.formats.label_studio import label_studio_entries
from tilewise.exchange.formats.masks import mask_entries
from tilewise.exchange.formats.yolo import is_yolo, yolo_entries
from tilewise.exchange.mask_files import MaskFiles
from tilewise.exchange.matching import Scenes
from tilewise.exchange.names import is_hidden, is_imagery, suffix_of
from tilewise.exchange.ogr import SHAPEFILE_PARTS
from tilewise.exchange.reading import NAMES_SHOWN, Reading
from tilewise.exchange.schemas import ImportIn
from tilewise.exchange.truth import Entry
from tilewise.exchange.vectors import binary_layers, geojson_layers
from tilewise.raster.naming import IMAGE_SUFFIXES
from tilewise.raster.source import Source

_BY_SUFFIX = {
    **dict.fromkeys(IMAGE_SUFFIXES, "masks"),
    **dict.fromkeys(SHAPEFILE_PARTS, "parts"),
    **dict.fromkeys([".json", ".geojson"], "JSON"),
    **dict.fromkeys([".csv", ".tsv"], "CSV"),
    ".shp": "Shapefile",
    ".gpkg": "GeoPackage",
}
_FORMATS = ("COCO", "GeoJSON", "GeoPackage", "Shapefile", "YOLO", "Label Studio", "masks", "CSV")


def read_entries(files: Sequence[Source], request: ImportIn, scenes: Scenes, reading: Reading) -> list[Entry]:
    """A file that cannot be read at all stops the import: the others may not be complete without it."""
    entries: list[Entry] = []
    layers = binary_layers(files, crs=request.crs)
    found: dict[str, list[Source]] = defaultdict(list)
    for file in (file for file in files if not is_hidden(file.name)):
        if (form := _format_by_name(file)) == "JSON":
            content = read_json(file)
            if (form := _format_by_content(content, file.name)) == "COCO":
                entries += coco_entries(parse_coco(content, file=file.name), reading)
            elif form == "Label Studio":
                entries += label_studio_entries(content, file=file.name, reading=reading)
            elif form == "GeoJSON":
                layers += geojson_layers(content, file=file.name, crs=request.crs)
        found[form].append(file)

    reading.formats = {form for form in _FORMATS if found[form]}
    if len(reading.formats) > 1:  # an export's index, which says nothing that its labels do not
        found["CSV"] = [file for file in found["CSV"] if not file.name.endswith("/tiles.csv")]
        reading.formats -= set() if found["CSV"] else {"CSV"}
    if reading.formats - {"masks", "CSV"}:  # images beside other labels are the scenes themselves
        found["imagery"] += found.pop("masks")
        reading.formats.discard("masks")
    if not reading.formats:
        raise InvalidInputError(
            f"No labels are in {_some(files) or 'the archive'}. Give {', '.join(_FORMATS)}, or a zip."
        )
    masks = MaskFiles(found["masks"], files, reading)
    found["other"] = [file for file in found["other"] if file not in masks.sidecar_files]
    for form, what in (("imagery", "imagery"), ("other", "no label files")):
        if found[form]:
            reading.note(f"Passed over as {what}: {_some(found[form])}.")

    names = read_class_list(found["classes"])
    entries += feature_entries(layers, scenes, reading, class_property=request.class_property)
    entries += yolo_entries(found["YOLO"], names, reading) if found["YOLO"] else []
    entries += mask_entries(masks, names, reading)
    return entries + [entry for file in found["CSV"] for entry in csv_entries(file, reading)]


def _format_by_name(file: Source) -> str:
    if is_class_list(file.name):
        return "classes"
    if suffix_of(file.name) == ".txt":
        return "YOLO" if is_yolo(file) else "other"
    return "imagery" if is_imagery(file.name) else _BY_SUFFIX.get(suffix_of(file.name), "other")


def _format_by_content(content: Any, name: str) -> str:
    if isinstance(content, list):
        return "Label Studio"
    keys = set(content) if isinstance(content, dict) else set()
    if "stac_version" in keys:  # an item is GeoJSON too, but of a scene's footprint
        return "other"
    if keys & {"images", "annotations"}:
        return "COCO"
    is_geojson = keys & {"features", "geometry", "coordinates", "geometries"} or suffix_of(name) == ".geojson"
    return "GeoJSON" if is_geojson else "other"


def _some(files: Sequence[Source]) -> str:
    more = f" and {len(files) - NAMES_SHOWN:,} more" if len(files) > NAMES_SHOWN else ""
    return ", ".join(file.name for file in files[:NAMES_SHOWN]) + more
