"""The words that describe exports, in the API and the commands alike."""

from typing import Literal

Format = Literal["geojson", "geopackage", "csv", "masks", "tile-masks", "coco", "yolo", "stac"]
Layer = Literal["objects", "tiles"]
Split = Literal["train", "val", "unused"]

SUFFIXES: dict[Format, str] = {"geojson": ".geojson", "geopackage": ".gpkg", "csv": ".csv"}
"""Of the formats that are one file. The others are a zip."""
