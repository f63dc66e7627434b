import numpy as np
import pytest
import shapely
from affine import Affine
from rasterio.control import GroundControlPoint
from shapely import LineString, Point, Polygon, box

from tests.raster.samples import gcps, ingest, rpcs, speckle, utm, write
from tilewise.errors import InvalidInputError
from tilewise.raster.georeference import WORLD, from_lonlat, to_lonlat

WITH_HOLE = box(10, 10, 70, 50) - box(20, 20, 60, 30)


def describe(folder, placement):
    return ingest(write(folder, speckle(), **placement)).description


def degrees(*transform):
    return {"crs": "EPSG:4326", "transform": Affine(*transform)}


@pytest.mark.parametrize(
    ("placement", "expected"),
    [
        (degrees(1e-5, 0, 10, 0, -1e-5, 50), (10.0003, 49.9998)),
        (degrees(0, 1e-5, 10, 1e-5, 0, 50), (10.0002, 50.0003)),
        (degrees(1e-5, 0, 350, 0, -1e-5, 50), (-9.9997, 49.9998)),
        (utm(x=-15, y=-10), (3, 0)),
        (gcps(), (10.0003, 49.9998)),
        (rpcs(), (10.0003, 49.9998)),
    ],
)
def test_pixels_land_where_the_georeferencing_says(tmp_path, placement, expected):
    given = [Point(30, 20), Polygon(), WITH_HOLE, WITH_HOLE.reverse()]
    point, empty, *polygons = to_lonlat(given, describe(tmp_path, placement))
    assert point.coords[0] == pytest.approx(expected, abs=1e-7, rel=0)
    assert empty.is_empty
    assert given[0] == Point(30, 20)
    for polygon in polygons:
        assert polygon.exterior.is_ccw
        assert not polygon.interiors[0].is_ccw


@pytest.mark.parametrize(
    "placement",
    [
        degrees(1e-5, 0, 179.9996, 0, -1e-5, 50),
        degrees(1e-5, 0, -180.0004, 0, -1e-5, 50),
        gcps(west=179.9996),
        {"crs": "EPSG:32660", "transform": Affine(1.11, 0, 833_934, 0, -1.11, 100)},
    ],
)
def test_what_crosses_the_antimeridian_is_cut_there(tmp_path, placement):
    given = [WITH_HOLE, WITH_HOLE.reverse(), box(60, 0, 70, 9), LineString([(10, 5), (70, 5)])]
    *crossing, beside, line = to_lonlat(given, describe(tmp_path, placement))
    for cut in crossing:
        assert cut.is_valid
        assert [part.exterior.is_ccw for part in cut.geoms] == [True, True]
        assert cut.bounds[::2] == (-180, 180)
        assert cut.area * 1e10 == pytest.approx(WITH_HOLE.area, rel=0.01)
    assert np.ptp(shapely.get_coordinates(beside)[:, 0]) == pytest.approx(1e-4, rel=0.01)
    assert -180 < beside.centroid.x < -179.999
    assert line.length == pytest.approx(6e-4, rel=0.01)


def test_no_geometries_give_none(tmp_path):
    assert to_lonlat([], describe(tmp_path, utm())) == []


def test_a_plain_picture_has_no_longitude(tmp_path):
    with pytest.raises(InvalidInputError, match="not georeferenced"):
        to_lonlat([WITH_HOLE], describe(tmp_path, {}))


def bent():
    """Control points that no affine transform fits."""
    points = [
        GroundControlPoint(
            row, column, 10 + 1e-5 * (column + row**2 / 300), 50 - 1e-5 * (row + column**2 / 400)
        )
        for row in range(0, 101, 25)
        for column in range(0, 101, 25)
    ]
    return {"crs": "EPSG:4326", "gcps": points}


PLACEMENTS = {
    "rotated": {"crs": "EPSG:32631", "transform": utm()["transform"] @ Affine.rotation(33)},
    "antimeridian in degrees": degrees(1e-5, 0, 179.9996, 0, -1e-5, 50),
    "antimeridian in metres": {"crs": "EPSG:32660", "transform": Affine(1, 0, 833_940, 0, -1, 100)},
    "0 to 360": degrees(1e-5, 0, 350, 0, -1e-5, 50),
    "control points": bent(),
    "control points at the antimeridian": gcps(west=179.9996),
    "rpcs": rpcs(),
}


@pytest.mark.parametrize("placement", PLACEMENTS.values(), ids=PLACEMENTS)
def test_outlines_come_back_from_longitude_and_latitude_clipped_to_the_scene(tmp_path, placement):
    scene, drawn = describe(tmp_path, placement), WITH_HOLE.segmentize(1)
    back, everything, far = from_lonlat([*to_lonlat([drawn], scene), WORLD, box(-60, 5, -59, 6)], scene)

    assert (len(back.geoms), len(back.geoms[0].interiors)) == (1, 1)
    assert back.symmetric_difference(drawn).area < 0.01
    assert everything.area == pytest.approx(80 * 60)
    assert far.is_empty
