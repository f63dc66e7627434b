"""Georeferencing for generated rasters."""

from affine import Affine

CRS = "EPSG:32631"
WEST, NORTH = 500_000, 5_000_000
"""On the zone's central meridian, 3° east."""


def placed(*, east=0, south=0, metres=1):
    return {"crs": CRS, "transform": Affine(metres, 0, WEST + east, 0, -metres, NORTH - south)}
