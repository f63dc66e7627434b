import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from shapely import GeometryCollection, LineString, Point, Polygon, box

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.raster.outlines import (
    MAX_VERTICES,
    outline_coordinates,
    parse_outline,
    polygonal,
    rasterise,
    trace,
    trace_smoothly,
)

quick = settings(derandomize=True, deadline=None, database=None, max_examples=100)
coordinate = st.integers(-160, 480).map(lambda eighths: eighths / 8)
rings = st.lists(st.tuples(coordinate, coordinate), min_size=3, max_size=7)
SQUARE = [[0, 0], [9, 0], [9, 9], [0, 9]]


def parse(coordinates):
    return parse_outline(coordinates, width=40, height=30)


def test_rings_may_be_open_or_closed_and_hold_holes():
    hole = [[2, 2], [4, 2], [4, 4], [2, 4], [2, 2]]
    assert outline_coordinates(parse([[SQUARE, hole]])) == [[[*SQUARE, [0, 0]], hole]]


def test_an_outline_is_clipped_to_the_scene():
    assert parse([[[[-5, 20], [50, 20], [50, 50], [-5, 50]]]]).equals(box(0, 20, 40, 30))


@pytest.mark.parametrize(
    ("coordinates", "cause"),
    [
        ([], "empty"),
        ([[]], "empty"),
        ([[[]]], "fewer than three"),
        ([[[[0, 0], [5, 5], [0, 0]]]], "fewer than three"),
        ([[[[0, 0], [5, 0], [float("nan"), 5]]]], "not finite"),
        ([[[[0, 0], [5, 0], [5, 1e300]]]], "far beyond"),
        ([[[[0, 0], [10, 6], [10, 0], [0, 6]]]], r"crosses or touches itself at \(5.0, 3.0\)"),
        ([[SQUARE, [[20, 20], [25, 20], [25, 25]]]], r"at \(20.0, 20.0\): hole lies outside"),
        ([[[[40, 0], [50, 0], [40, 9]]]], "no area inside"),
        ([SQUARE], "not a list of polygons"),
        ([[[[0, 0, 0], [5, 0, 0], [5, 5, 0]]]], "not a list of polygons"),
    ],
)
def test_a_faulty_outline_is_refused_with_its_cause(coordinates, cause):
    with pytest.raises(InvalidInputError, match=cause):
        parse(coordinates)


def test_the_limit_on_points_is_the_same_for_open_and_closed_rings():
    def circle(points):
        angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
        return (np.column_stack([np.cos(angles), np.sin(angles)]) * 10 + 15).tolist()

    assert parse(outline_coordinates(parse([[circle(MAX_VERTICES)]]))).area == pytest.approx(np.pi * 100)
    with pytest.raises(TooLargeError, match="20,001 points"):
        parse([[circle(MAX_VERTICES + 1)]])


@quick
@given(
    st.lists(st.lists(rings, min_size=1, max_size=2), min_size=1, max_size=2)
    | st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=2), st.lists, max_leaves=12)
)
def test_anything_is_either_refused_or_valid_and_stable(coordinates):
    try:
        outline = parse(coordinates)
    except InvalidInputError:
        return
    assert outline.is_valid
    assert box(0, 0, 40, 30).covers(outline)
    assert parse(outline_coordinates(outline)) == outline


def test_polygonal_keeps_all_area_and_nothing_else():
    bow_tie = Polygon([(10, 0), (14, 4), (14, 0), (10, 4)])
    nested = GeometryCollection([box(0, 0, 2, 2), box(1, 0, 3, 2), LineString([(0, 0), (9, 9)])])
    assert polygonal(GeometryCollection([nested, bow_tie, Point(7, 7)])).area == 6 + 8
    assert polygonal(Point(1, 1)).is_empty
    assert rasterise(polygonal(Point(1, 1)))[2].size == 0


@quick
@given(rings)
def test_a_pixel_is_inside_when_its_centre_is(ring):
    outline = polygonal(Polygon(ring))
    assert outline.is_valid
    x, y, pixels = rasterise(outline)
    rows, columns = np.indices(pixels.shape) + 0.5
    centres = shapely.points(columns + x, rows + y)
    clear_cut = ~shapely.dwithin(outline.boundary, centres, 1e-9)
    assert np.array_equal(pixels[clear_cut], shapely.contains(outline, centres)[clear_cut])


@quick
@given(arrays(bool, (9, 11), fill=st.nothing()).filter(np.any))
def test_traced_pixels_come_back_exactly(pixels):
    outline = trace(1000, -7, pixels)
    assert outline.is_valid
    x, y, back = rasterise(outline)
    assert np.array_equal(np.argwhere(back) + np.array([y + 7, x - 1000]), np.argwhere(pixels))


@quick
@given(arrays(np.bool_, (6, 7)))
def test_a_smooth_outline_is_one_that_the_api_accepts_and_stays_by_its_pixels(pixels):
    smooth = trace_smoothly(3, 5, pixels)

    assert smooth.is_empty == (not pixels.any())
    if pixels.any():
        assert parse_outline(outline_coordinates(smooth), width=10, height=11).equals(smooth)
        assert smooth.difference(trace(3, 5, pixels).buffer(1.2)).is_empty


def test_a_smooth_outline_has_few_vertices_and_keeps_the_shape():
    disc = Point(40, 40).buffer(25)
    smooth = trace_smoothly(*rasterise(disc))

    assert shapely.get_num_coordinates(smooth) < 40
    assert (smooth & disc).area / (smooth | disc).area > 0.97
