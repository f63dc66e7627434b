import shutil
import sqlite3
from contextlib import closing
from datetime import date

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from rasterio import features, warp
from shapely import LineString, Point, Polygon, box
from shapely.geometry import mapping, shape

from tests.exchange.label_files import EAST, NORTH, collection, read, saved, scene
from tilewise.errors import InvalidInputError
from tilewise.exchange.vectors import read_vectors
from tilewise.raster.description import Georeferencing
from tilewise.raster.grid import read_grid
from tilewise.raster.source import Source

FIELD = {"field.tif": scene(east=0)}
UTM = {"crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32631"}}}


def on_ground(left, top, right, bottom, crs="EPSG:32631"):
    in_utm = box(EAST + left, NORTH - bottom, EAST + right, NORTH - top)
    return shape(warp.transform_geom("EPSG:32631", crs, mapping(in_utm)))


def written(path, geometry, crs, **options):
    names = [np.array(["Aircraft"], object)]
    pyogrio.raw.write(
        path, shapely.to_wkb([geometry]), names, ["CLASS"], crs=crs, geometry_type="Polygon", **options
    )
    return sorted(path.parent.glob(f"{path.stem}.*"))


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:32631", "EPSG:3857"])
@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.shp", "a.zip"])
def test_every_format_and_crs_lands_on_the_same_pixels(tmp_path, name, crs):
    (inner := tmp_path / "inner").mkdir()
    paths = written(inner / name.replace("zip", "shp"), on_ground(10, 20, 70, 30, crs), crs)
    if name == "a.zip":
        paths = [tmp_path / shutil.make_archive(tmp_path / "a", "zip", tmp_path, "inner")]
    said = read(*paths, on=FIELD)[0]["field.tif"]
    assert (said.bounds, said.complete) == ([(10, 20, 70, 30)], [0, 1, 2, 3])


@pytest.mark.parametrize(
    ("name", "count"), [("atlanta_pan", 43), ("custom_proj_int16", 19), ("vegas_3band_11bit", 56)]
)
def test_real_labels_cover_the_pixels_that_gdal_gives(real_data, name, count):
    path = real_data / "rasters" / f"{name}.geojson"
    with rasterio.open(path.with_suffix(".tif")) as raster:
        on = {"one.tif": scene(size=raster.shape[::-1], placement=read_grid(raster).georeferencing)}
        theirs = features.rasterize(
            shapely.from_wkb(pyogrio.raw.read(path)[2]), raster.shape, transform=raster.transform
        )
    numbered = dict.fromkeys("123", "aircraft") if name.startswith("vegas") else {}
    said, reading = read(path, on=on, categories=numbered)
    ours = features.rasterize([mark.outline for mark in said["one.tif"].marks], theirs.shape)
    assert len(said["one.tif"].marks) + reading.left_out == count
    assert (ours != theirs).sum() < theirs.sum() / 1000


def test_a_feature_across_the_antimeridian_stays_whole(tmp_path):
    east, north = (value for (value,) in warp.transform("EPSG:4326", "EPSG:32660", [180], [50]))
    wkt = rasterio.CRS.from_epsg(32660).to_wkt()
    on = {"a": scene(placement=Georeferencing(crs=wkt, transform=(1, 0, east - 64, 0, -1, north + 64)))}
    path = saved(tmp_path, "x.geojson", collection((box(east - 9, north - 9, east + 9, north + 9), {})))
    assert read(path, on=on, crs="epsg:32660")[0]["a"].bounds == [(55, 55, 73, 73)]


def test_all_that_is_left_out_is_told_and_is_not_background(tmp_path):
    plane = {"class": "aircraft"}
    content = collection(
        (on_ground(5, 5, 9, 9), plane),
        (Point(EAST + 120, NORTH - 120), plane),
        (LineString([(EAST + 110, NORTH - 5), (EAST + 120, NORTH - 5)]), plane),
        (on_ground(900, 5, 909, 9), plane),
        (None, plane),
        (on_ground(5, 5, 9, 9), plane | {"scene": "lost.tif"}),
        (on_ground(5, 70, 9, 79), {"class": "ship"}),
        **UTM,
    )
    said, reading = read(saved(tmp_path, "a.geojson", content), on=FIELD)
    assert (said["field.tif"].bounds, said["field.tif"].complete) == ([(5, 5, 9, 9)], [0, 2])
    assert sorted(name for one in reading.problems for name in one.names) == [
        f"Feature {number} of a.geojson" for number in range(2, 7)
    ]
    assert [(one.name, one.count, one.class_name) for one in reading.categories] == [
        ("aircraft", 6, "aircraft"),
        ("ship", 1, None),
    ]


@pytest.mark.parametrize(("points", "cause"), [(100_001, "limit of 100,000"), (5000, "too often")])
def test_a_polygon_that_would_take_minutes_is_refused_and_certifies_nothing(tmp_path, points, cause):
    scribble = Polygon(np.random.default_rng(0).integers(0, 99, (points, 2)))
    path = saved(tmp_path, "field.geojson", collection((scribble, {}), (box(1, 1, 5, 5), {})))
    said, reading = read(path, crs="pixels")
    assert (len(said["field.tif"].marks), said["field.tif"].complete) == (1, [])
    assert cause in reading.problems[0].cause


@pytest.mark.parametrize("dates", [(date(2024, 1, 1), date(2025, 1, 1)), (None, None)])
def test_scenes_of_several_dates_are_labelled_only_as_the_user_says(tmp_path, dates):
    on = {name: scene(east=0, date=day) for name, day in zip("ab", dates, strict=True)}
    path = saved(tmp_path, "x.geojson", collection((on_ground(5, 5, 9, 9), {}), **UTM))
    with pytest.raises(InvalidInputError, match="both a and b"):
        read(path, on=on)
    assert list(read(path, on=on, every_date=True)[0]) == ["a", "b"]
    assert list(read(path, on=on, scenes=["b"])[0]) == ["b"]
    assert list(read(path.rename(tmp_path / "a_labels.geojson"), on=on)[0]) == ["a"]


def numbered(folder, name, numbers, key="label"):
    features = [(box(6 * place, 0, 6 * place + 5, 5), {key: number}) for place, number in enumerate(numbers)]
    return saved(folder, f"{name}.geojson", collection(*features))


@pytest.mark.parametrize("key", ["label", "Class_ID", "type_id"])
@pytest.mark.parametrize("files", [[[1, 2]], [[1, 2, 1] * 4], [[1, 1], [2.0, 2.0]]])
def test_numbered_categories_are_not_all_taken_for_the_only_class(tmp_path, key, files):
    paths = [numbered(tmp_path, name, numbers, key) for name, numbers in zip("ab", files, strict=False)]
    settings = {"on": {"a": scene(), "b": scene()}, "crs": "pixels"}
    with pytest.raises(InvalidInputError, match=r"No category \(1, 2\)"):
        read(*paths, **settings)[1].check_categories()
    said, _ = read(*paths, categories={"1": "aircraft"}, **settings)
    assert sum(len(one.marks) for one in said.values()) == sum(numbers.count(1) for numbers in files)


@pytest.mark.parametrize("numbers", [[7, 7, 7], range(1, 13)])
def test_one_number_or_a_series_is_no_category(tmp_path, numbers):
    said, _ = read(numbered(tmp_path, "field", numbers), crs="pixels")
    assert len(said["field.tif"].marks) == len(numbers)


def test_a_layer_named_as_a_class_outranks_its_one_number(tmp_path):
    paths = [
        numbered(tmp_path, name, [number], "class_id") for number, name in enumerate(["aircraft", "ship"])
    ]
    said, _ = read(*paths, classes=["aircraft", "ship"], crs="pixels", scenes=["field"])
    assert sorted(mark.class_name for mark in said["field.tif"].marks) == ["aircraft", "ship"]


def test_a_neighbour_that_a_feature_only_overhangs_is_not_certified(tmp_path):
    path = saved(tmp_path, "x.geojson", collection((on_ground(110, 5, 130, 9), {}), **UTM))
    said, _ = read(path, on=FIELD | {"next": scene(east=128), "far": scene(east=900)})
    assert {name: (one.bounds, len(one.complete)) for name, one in said.items()} == {
        "field.tif": ([(110, 5, 128, 9)], 4),
        "next": ([(0, 5, 2, 9)], 0),
    }


def test_a_named_scene_is_empty_only_if_the_features_are_plainly_elsewhere(tmp_path):
    on = FIELD | {"next": scene(east=128), "unplaced": scene()}

    def certified(left, name="x.geojson", **properties):
        path = saved(tmp_path, name, collection((on_ground(left, 5, left + 4, 9), properties), **UTM))
        return {name: len(one.complete) for name, one in read(path, on=on, scenes=list(on))[0].items()}

    assert certified(5) == {"field.tif": 4, "next": 4}
    assert certified(9000) == {}
    assert certified(5, "next.geojson", scene="field") == {"field.tif": 4}
    assert certified(5, "field__0_0_64_64.geojson") == {"field.tif": 1}


def test_a_layer_of_tiles_limits_what_is_certified(tmp_path):
    tiles = collection(
        (on_ground(0, 0, 64, 64), {"answer": "outlined", "classes": '["aircraft"]'}),
        (on_ground(64, 0, 128, 64), {"answer": "outlined", "classes": ["ship"]}),
        (on_ground(0, 64, 64, 128), {"answer": "skipped"}),
        **UTM,
    )
    paths = saved(tmp_path, "tiles.geojson", tiles), saved(tmp_path, "objects.geojson", collection())
    assert read(*paths, on=FIELD, classes=["aircraft", "ship"])[0]["field.tif"].complete == [0]
    with pytest.raises(InvalidInputError, match="not what is in them"):
        read(paths[0], on=FIELD)


def test_for_change_polygons_mark_ground_or_carry_answers(tmp_path):
    def said(*listed):
        path = saved(tmp_path, "x.geojson", collection(*listed, **UTM))
        one = read(path, on=FIELD, kind="change", classes=["change"])[0]["field.tif"]
        return one.changed, one.complete

    small = (on_ground(70, 0, 85, 15), {})
    assert said((on_ground(0, 0, 30, 30), {}), small, small) == ([0], [0, 1, 2, 3])
    assert said((on_ground(0, 0, 64, 64), {"Changed": 0}), (on_ground(64, 0, 128, 64), {"Changed": 1})) == (
        [1],
        [0],
    )


def test_no_path_or_link_in_a_file_is_followed(tmp_path):
    own = saved(tmp_path, "own.wkt", rasterio.CRS.from_epsg(32631).to_wkt())
    for crs, cause in (
        ({"type": "link", "properties": {"href": own.as_uri()}}, "link to one is not followed"),
        ({"properties": {"name": str(own)}}, "is not known"),
        (f"+proj=longlat +nadgrids={own}", "points at another file"),
    ):
        with pytest.raises(InvalidInputError, match=cause):
            read_vectors([Source(saved(tmp_path, "a.geojson", collection(crs=crs)), "a.geojson")])

    (package,) = written(tmp_path / "real.gpkg", on_ground(5, 5, 9, 9), "EPSG:32631")
    layer = f'<OGRVRTLayer name="real"><SrcDataSource>{package}</SrcDataSource></OGRVRTLayer>'
    vrt = saved(tmp_path, "key", f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>")
    for names in (["a.gpkg"], ["a.shp", "a.shx", "a.dbf"], ["a.geojson"]):
        with pytest.raises(InvalidInputError, match=r"is not (a|valid) "):
            read_vectors([Source(vrt, name) for name in names])

    with closing(sqlite3.connect(package)) as db:
        db.execute("CREATE VIRTUAL TABLE other USING fts5(text)")
    with pytest.raises(InvalidInputError, match="virtual table"):
        read_vectors([Source(package, "a.gpkg")])


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({}, "states no CRS"),
        ({"crs": "EPSG:4326"}, "do not fit its CRS"),
        ({"crs": "EPSG:9"}, "is not known"),
    ],
)
def test_coordinates_that_fit_no_crs_are_refused(tmp_path, members, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(saved(tmp_path, "a.geojson", collection((box(1e3, 1e3, 2e3, 2e3), {}), **members)), on=FIELD)


def test_a_feature_with_no_category_among_others_is_not_background(tmp_path):
    listed = [(on_ground(5, 5, 9, 9), {"class": "aircraft"}), (on_ground(70, 5, 79, 9), {"class": None})]
    path = saved(tmp_path, "a.geojson", collection(*listed, **UTM))
    said, reading = read(path, on=FIELD)
    assert (len(said["field.tif"].marks), said["field.tif"].complete, reading.left_out) == (1, [0, 2, 3], 1)
    assert len(read(path, on=FIELD, categories={"(none)": "aircraft"})[0]["field.tif"].marks) == 2


@pytest.mark.parametrize(("name", "renamed"), [("aircraft", {}), ("planes", {"planes": "aircraft"})])
def test_a_study_area_beside_the_objects_is_not_one_of_them(tmp_path, name, renamed):
    for layer, outline in {name: on_ground(5, 5, 9, 9), "study area": on_ground(0, 0, 128, 128)}.items():
        options = {"layer": layer, "crs": "EPSG:32631", "geometry_type": "Polygon"}
        pyogrio.raw.write(tmp_path / "a.gpkg", shapely.to_wkb([outline]), [], [], **options)
    assert read(tmp_path / "a.gpkg", on=FIELD, categories=renamed)[0]["field.tif"].bounds == [(5, 5, 9, 9)]


def test_the_same_objects_in_two_files_are_imported_once(tmp_path):
    """As in a folder with one layer in two formats, or from chips that overlap."""
    listed = [(on_ground(5, 5, 9, 9), {}), (on_ground(6, 6, 8, 8), {}), (on_ground(70, 5, 75, 9), {})]
    first = saved(tmp_path, "a.geojson", collection(*listed, **UTM))
    others = [(on_ground(70, 5, 80, 9, "EPSG:4326"), {}), (on_ground(90, 5, 95, 9, "EPSG:4326"), {})]
    said = read(first, saved(tmp_path, "b.geojson", collection(*others)), on=FIELD)[0]["field.tif"]
    assert said.bounds == [(5, 5, 9, 9), (6, 6, 8, 8), (70, 5, 80, 9), (90, 5, 95, 9)]
