"""YOLO, Label Studio, CSV, masks on other grids, and archives."""

import stat
from itertools import groupby
from zipfile import ZipFile, ZipInfo

import numpy as np
import pytest
from affine import Affine
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rasterio.features import rasterize
from shapely import Polygon

from tests.exchange.label_files import EAST, NORTH, read, saved, scene
from tests.raster.samples import write
from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.exchange import archives
from tilewise.exchange.archives import unpacked
from tilewise.exchange.repair import even_odd
from tilewise.exports.yolo import one_ring
from tilewise.raster.outlines import trace
from tilewise.raster.source import Source

quick = settings(derandomize=True, deadline=None, database=None, max_examples=40)
CHANGE = {"kind": "change", "classes": ["change"]}


def ring(*points, size=128):
    return "0 " + " ".join(f"{value / size:.6f}" for point in points for value in point)


def zipped(folder, members):
    with ZipFile(folder / "set.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return folder / "set.zip"


def test_a_yolo_data_set_is_read_with_its_classes_boxes_holes_and_islands(tmp_path):
    hole = [(0, 0), (3, 3), (6, 3), (6, 6), (3, 6), (3, 3), (0, 0)]
    island = [(20, 20), (22, 20), (22, 22), (20, 22), (20, 20), (0, 0)]
    lines = [ring((0, 0), (9, 0), (9, 9), (0, 9), *hole, *island), "1 0.5 0.5 0.25 0.5", "2 .1 .1 .1 .1"]
    members = {
        "data.yaml": "names:\n  0: aircraft\n  1: Ship\n  2: no\n",
        "labels/train/field.txt": "\r\n".join(lines),
        "images/train/field.png": "",
        "README.txt": "About 1 data set.",
        "__MACOSX/labels/._field.txt": b"\xff",
    }
    said, reading = read(zipped(tmp_path, members), classes=["aircraft", "ship"])
    marks = [(mark.class_name, mark.is_box, mark.outline.area) for mark in said["field.tif"].marks]
    assert marks == [("aircraft", False, 81 - 9 + 4), ("ship", True, 32 * 64)]
    assert (reading.categories[2].name, reading.formats, len(reading.notes)) == ("no", {"YOLO"}, 2)


def test_parts_that_meet_on_a_tiles_edge_are_one_object_and_only_their_tiles_are_certified(tmp_path):
    members = {
        "field__0_0_64_64.txt": ring((60, 5), (64, 5), (64, 9), (60, 9), size=64),
        "field__64_0_64_64.txt": ring((0, 5), (7, 5), (7, 9), (0, 9), size=64),
        "field__0_64_64_64.txt": "",
    }
    said = read(zipped(tmp_path, members))[0]["field.tif"]
    assert (said.bounds, said.complete) == ([(60, 5, 71, 9)], [0, 1, 2])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 64 64 9 9", "not from 0 to 1"),
        ("0 .5 .5 .1 .1 .9", "confidence"),
        ("0 0,5 0,5 0,1 0,1", "other than numbers"),
        ("0 nan .5 .1 .1", "not from 0 to 1"),
    ],
)
def test_a_faulty_yolo_line_is_named_and_its_image_is_not_background(tmp_path, line, cause):
    said, reading = read(saved(tmp_path, "field.txt", f"0 .5 .5 .1 .1\n\n{line}"))
    assert (len(said["field.tif"].marks), said["field.tif"].complete) == (1, [])
    assert str(reading.problems[0]).startswith("Line 3 of field.txt")
    assert cause in reading.problems[0].cause


@settings(quick, max_examples=200)
@given(arrays(bool, (8, 8), fill=st.nothing()).filter(np.any))
@example(np.array([[(x, y) not in [(3, 1), (2, 4)] for x in range(6)] for y in range(6)]))
def test_a_yolo_ring_with_bridges_gives_back_its_outline(pixels):
    """The example's middle lies on the bridge between its holes."""
    outline = trace(0, 0, pixels)
    assert (even_odd(Polygon(one_ring(outline))) ^ outline).area < 1e-9


def task(*results, image="/data/upload/1/0a1b2c3d-field.png", **annotation):
    return {"data": {"image": image}, "annotations": [{"result": list(results)} | annotation]}


def region(kind, size=(128, 128), **value):
    return {
        "type": kind,
        "original_width": size[0],
        "original_height": size[1],
        "value": value | {kind: ["Aircraft"]},
    }


def brush(pixels, opacity=255):
    bits = f"{pixels.size * 4:032b}{7:05b}" + "".join(f"{size - 1:04b}" for size in (3, 4, 8, 16))
    for value, run in groupby((pixels.ravel().astype(int) * opacity).repeat(4).tolist()):
        length = len(list(run))
        bits += (
            f"000{length - 1:03b}" + f"{value:08b}" * length
            if length <= 8
            else f"111{length - 1:016b}{value:08b}"
        )
    return [int(bits[start : start + 8].ljust(8, "0"), 2) for start in range(0, len(bits), 8)]


def test_label_studio_shapes_are_percentages_and_rectangles_turn_about_their_corner(tmp_path):
    size = (200, 100)
    tasks = [
        task(
            region("polygonlabels", size, points=[[5, 10], [10, 10], [10, 30]]),
            region("rectanglelabels", size, x=50, y=50, width=10, height=5, rotation=90),
        ),
        task(image="skipped.png", was_cancelled=True),
    ]
    said, reading = read(
        saved(tmp_path, "a.json", tasks), on={"field.tif": scene(size=size), "skipped": scene()}
    )
    assert (list(said), said["field.tif"].bounds) == (["field.tif"], [(10, 10, 20, 30), (95, 50, 100, 70)])
    assert [mark.is_box for mark in said["field.tif"].marks] == [False, True]
    assert reading.problems[0].names == ["skipped.png"]


@quick
@given(arrays(bool, (5, 7), fill=st.nothing()).filter(np.any))
def test_a_label_studio_brush_comes_back_pixel_for_pixel(tmp_path_factory, pixels):
    path = saved(
        tmp_path_factory.getbasetemp(), "a.json", [task(region("brushlabels", (7, 5), rle=brush(pixels)))]
    )
    marks = read(path, on={"field": scene(size=(7, 5))})[0]["field"].marks
    assert np.array_equal(rasterize([mark.outline for mark in marks], (5, 7)), pixels)


@quick
@given(
    st.dictionaries(
        st.sampled_from(["rle", "points", "x", "width", "height", "rotation"]),
        st.recursive(st.none() | st.floats() | st.integers(-9, 300), st.lists, max_leaves=20),
    )
)
def test_any_label_studio_region_is_taken_or_told(tmp_path_factory, value):
    said, reading = read(saved(tmp_path_factory.getbasetemp(), "a.json", [task(region("labels", **value))]))
    assert bool(said["field.tif"].marks) != bool(reading.left_out)


def test_a_label_studio_brush_that_a_script_made_of_ones_is_not_empty(tmp_path):
    pixels = np.eye(5, 7)
    path = saved(tmp_path, "a.json", [task(region("brushlabels", (7, 5), rle=brush(pixels, opacity=1)))])
    assert read(path, on={"field": scene(size=(7, 5))})[0]["field"].bounds == [(0, 0, 5, 5)]


def test_a_label_studio_region_with_no_label_is_not_background(tmp_path):
    drawn = region("polygonlabels", points=[[5, 10], [10, 10], [10, 30]])
    bare = {"type": "polygon", "value": {"points": [[60, 60], [70, 60], [70, 70]]}}
    said, reading = read(saved(tmp_path, "a.json", [task(drawn, bare, image="/data/0a1b2c3d__field.png")]))
    assert (len(said["field.tif"].marks), said["field.tif"].complete, reading.left_out) == (1, [], 1)


def test_a_choice_answers_one_tile_and_never_says_that_a_whole_scene_changed(tmp_path):
    names = {"field__0_0_64_64.png": "Changed", "field__64_0_64_64.png": "No change", "field.png": "Changed"}
    tasks = [
        task({"type": "choices", "value": {"choices": [word]}}, image=name) for name, word in names.items()
    ]
    said, reading = read(saved(tmp_path, "a.json", tasks), **CHANGE)
    assert (said["field.tif"].changed, said["field.tif"].complete, reading.left_out) == ([0], [1], 1)


@pytest.mark.parametrize(
    "text",
    [
        "scene,x,y,width,height,answer\nfield.tif,0,0,64,64,changed\nfield.tif,64,0,64,64,unchanged\n",
        "\ufeffsep=;\r\nSurvey, May\r\n;;\r\n Image ;X;Y;Changed\r\n"
        "FIELD;0,0;0;Yes\r\n;;\r\nfield.tif;6,4E+01;0;no",
        "label\ttile\nTRUE\tfield__0_0_64_64.png\nFALSE\tfield__64_0_64_64.png\n",
    ],
    ids=["clean", "spreadsheet", "tile names"],
)
def test_a_csv_gives_the_same_answers_however_it_is_saved(tmp_path, text):
    said, reading = read(saved(tmp_path, "a.csv", text), complete=False, **CHANGE)
    assert (said["field.tif"].changed, said["field.tif"].complete, reading.left_out) == ([0], [1], 0)


def test_a_csv_row_that_is_unclear_is_named_and_answers_nothing(tmp_path):
    rows = ["0,0,yes", "0,0,no", "3,0,no", "64,0,perhaps", "a,0,no", "64.000,0,no"]
    said, reading = read(
        saved(tmp_path, "a.csv", "scene,x,y,answer\n" + "".join(f"field,{row}\n" for row in rows)), **CHANGE
    )
    assert (said["field.tif"].changed, said["field.tif"].complete, reading.left_out) == ([], [], 6)


def test_a_csv_makes_background_only_of_tiles_that_hold_nothing(tmp_path):
    text = "scene,x,y,answer,objects\nfield,0,0,outlined,2\nfield,64,0,outlined,0\n"
    text += "field,0,64,empty,\nfield,64,64,outlined,"
    said, reading = read(saved(tmp_path, "a.csv", text))
    assert (said["field.tif"].complete, reading.left_out) == ([1, 2], 2)


@pytest.mark.parametrize("name", ["field.tif", "other.tif"])
def test_a_georeferenced_mask_on_another_grid_is_placed_and_speaks_only_for_its_ground(tmp_path, name):
    values = np.zeros((1, 80, 50), np.uint8)
    values[0, 10:30, 15:35] = 1
    grid = {"crs": "EPSG:32631", "transform": Affine(2, 0, EAST - 20, 0, -2, NORTH + 10)}
    path, on = write(tmp_path, values, **grid).path.rename(tmp_path / name), {"field.tif": scene(east=0)}
    said = read(path, on=on)[0]["field.tif"]
    assert (said.bounds, said.complete) == ([(10, 10, 50, 50)], [0, 2])
    assert read(path, on=on, **CHANGE)[0]["field.tif"].changed == [0]


def test_an_archives_paths_are_only_names(tmp_path):
    path = zipped(tmp_path, {"../up.txt": "a", f"{tmp_path}/root.txt": "b"})
    with unpacked([Source(path, "set.zip")]) as files:
        assert [(file.path.name, file.path.read_text()) for file in files] == [("0", "a"), ("1", "b")]
    assert ([one.name for one in tmp_path.iterdir()], files[0].path.exists()) == (["set.zip"], False)


def test_links_bombs_and_damage_in_an_archive_are_refused(tmp_path, monkeypatch):
    link = ZipInfo("field.txt")
    link.external_attr = stat.S_IFLNK << 16
    with pytest.raises(InvalidInputError, match="is a link"):
        read(zipped(tmp_path, {link: "other.txt"}))
    with pytest.raises(InvalidInputError, match="damaged"):
        read(saved(tmp_path, "a.zip", "PK"))
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 99)
    with pytest.raises(TooLargeError, match="100 bytes"):
        read(zipped(tmp_path, {"field.txt": " " * 100}))
