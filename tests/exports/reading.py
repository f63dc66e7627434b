"""What other programs make of a file."""

import csv

import pyogrio.raw
import rasterio
import shapely


def features(path, layer=None):
    """As GDAL reads them: each one's fields, and its `geometry`."""
    about, _, geometries, columns = pyogrio.raw.read(path, layer=layer, datetime_as_string=True)
    rows = zip(shapely.from_wkb(geometries), *columns, strict=True)
    return [dict(zip(["geometry", *about["fields"]], row, strict=True)) for row in rows]


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def band(path, number=1):
    with rasterio.open(path) as dataset:
        return dataset.read(number)
