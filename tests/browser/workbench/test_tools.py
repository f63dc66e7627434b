"""Each tool for outlining, judged by the geometry that the server stores."""

from io import BytesIO

import numpy as np
import pytest
import shapely
from PIL import Image
from scipy import ndimage
from shapely import LineString, Point, Polygon, box
from shapely.geometry import mapping

from tests.browser.workbench.analyst import assert_outlines, drag
from tests.browser.workbench.scenery import BRIGHT, SQUARES, TILE
from tests.support.waiting import eventually


def test_an_outline_lands_on_the_pixels_it_was_drawn_round_after_zoom_and_pan(outliner):
    page, (x, y) = outliner.page, outliner.on_screen(16, 18)
    outliner.press("+")
    drag(page, [(x, y), (x + 90, y + 130)], button="right")
    page.keyboard.down("Space")
    drag(page, [(x, y), (x + 40, y + 20)])
    page.keyboard.up("Space")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    screen = np.asarray(Image.open(BytesIO(page.screenshot())).convert("RGB"))
    rows, columns = ndimage.find_objects(ndimage.label((screen == BRIGHT).all(axis=2))[0])[0]
    assert rows.stop - rows.start == pytest.approx(1.5 * 16 * 724 / outliner.ground, abs=2)
    left, top, right, bottom = columns.start, rows.start, columns.stop, rows.stop
    for corner in [(left, top), (right, top), (right, bottom), (left, bottom)]:
        page.mouse.click(*corner)
    outliner.press("Enter")
    outliner.submit()

    assert_outlines(outliner.objects(), box(*SQUARES[0]))


def test_polygons_are_clicked_or_traced_in_the_chosen_class(outliner):
    triangle, traced = [(2, 2), (20, 4), (6, 24)], [(30, 30), (60, 30), (60, 60), (30, 50)]
    outliner.click((40, 5), (50, 5), (50, 15))
    outliner.press("Escape")
    outliner.click(*triangle[:2], (25, 25))
    outliner.press("Backspace")
    outliner.click(triangle[2], click_count=2)
    outliner.press("2")
    outliner.drag(*traced, traced[0])
    outliner.submit()

    assert_outlines(outliner.objects(), Polygon(triangle), Polygon(traced))
    assert [edit["class_name"] for edit in outliner.labels()[0]["edits"]] == ["aircraft", "ship"]


def test_the_brush_paints_the_eraser_trims_and_undo_takes_whole_strokes(outliner):
    fuselage, wings = [(10, 30), (30, 32), (54, 30)], [(30, 10), (30, 54)]
    outliner.press("b")
    outliner.drag(*fuselage)
    outliner.drag(*wings)
    outliner.press("e", "[", "[")
    outliner.click((30, 20))
    outliner.drag((5, 30), (60, 30))
    outliner.press("Control+z", "Control+z", "Control+Shift+z")
    outliner.submit()

    painted = LineString(fuselage).buffer(4) | LineString(wings).buffer(4)
    [stored] = outliner.objects()
    assert stored.symmetric_difference(painted - Point(30, 20).buffer(2)).buffer(-0.3).is_empty
    assert len(stored.geoms[0].interiors) == 1


def test_vertices_and_objects_are_moved_added_and_removed(outliner):
    for left in (36, 50):
        outliner.draw_box(left, 50, left + 10, 60)
    outliner.draw_box(10, 10, 30, 30)
    outliner.press("v")
    outliner.drag((30, 30), (36, 34))
    outliner.drag((10, 20), (4, 20))
    outliner.page.keyboard.down("Shift")
    outliner.click((30, 10))
    outliner.page.keyboard.up("Shift")
    outliner.drag((14, 24), (19, 26))
    outliner.press("Shift+ArrowDown", "2")
    outliner.click((40, 55))
    outliner.press("Delete")
    outliner.click((55, 55), button="right")
    outliner.submit()

    assert_outlines(outliner.objects(), Polygon([(15, 13), (41, 37), (15, 33), (9, 23)]))
    assert [edit["class_name"] for edit in outliner.labels()[0]["edits"]] == ["ship"]


def test_the_knife_splits_touching_objects(outliner):
    outliner.draw_box(10, 10, 50, 30)
    outliner.press("k")
    outliner.drag((26, 4), (26, 36))
    outliner.counts(2)
    outliner.submit()

    assert_outlines(outliner.objects(), box(10, 10, 26, 30), box(26, 10, 50, 30))


def test_an_outline_is_copied_along_a_row_and_turned(outliner):
    outliner.draw_box(4, 20, 20, 26)
    outliner.press("Control+c")
    outliner.hover(32, 23)
    outliner.press("Control+v", *["r"] * 20, "Shift+R", "Shift+R")
    outliner.hover(52, 40)
    outliner.press("Control+v")
    x, y = outliner.on_screen(52, 37)
    drag(outliner.page, [(x, y - 22), outliner.on_screen(60, 40)])
    outliner.submit()

    assert_outlines(outliner.objects(), box(4, 20, 20, 26), box(29, 15, 35, 31), box(49, 32, 55, 48))


def test_a_copy_is_pasted_under_a_still_pointer_in_the_next_tile(at_work, field):
    project = field(total=0)
    first, second = project.every("/tiles")[:2]
    analyst = at_work(project, f"/tiles/{first['id']},{second['id']}")
    analyst.ready()
    analyst.draw_box(4, 20, 20, 26)
    analyst.press("Control+c")
    analyst.hover(32, 40)
    analyst.leave_by("Enter")
    analyst.ready()
    analyst.press("Control+v")
    analyst.submit()

    assert_outlines(analyst.objects()[1:], box(24, 37, 40, 43))


def test_an_object_across_an_edge_is_drawn_once_and_corrected_from_either_side(at_work, field):
    project = field(total=0)
    first, second = project.every("/tiles")[:2]
    analyst = at_work(project, f"/tiles/{first['id']},{second['id']}")
    analyst.ready()
    analyst.draw_box(54, 20, 74, 30)
    analyst.leave_by("Enter")
    analyst.ready()
    analyst.counts(1)
    analyst.press("v", "j")
    analyst.drag((10, 30), (14, 34))
    analyst.submit()

    assert_outlines(analyst.objects(first), Polygon([(54, 20), (74, 20), (TILE + 14, 34), (54, 30)]))
    assert [label["edits"][0]["outcome"] for label in analyst.labels()] == ["added", "changed"]


def test_each_answer_refuses_what_it_does_not_mean_and_a_skip_takes_a_reason(at_work, field):
    analyst = at_work(field())
    analyst.ready()
    analyst.press("Enter")
    analyst.sees("If there is nothing here, press N")
    analyst.submit("n")
    analyst.ready()
    analyst.draw_box(*SQUARES[0])
    analyst.press("n")
    analyst.sees("This tile has 1 object")
    analyst.press("s", "1")
    analyst.sees("That would discard your drawing")
    analyst.press("Shift+Z", "s")
    analyst.submit("2")

    said = [(label["answer"], label["skip_reason"], label["edits"]) for label in analyst.labels()]
    assert said == [("outlined", None, []), ("skipped", "cloud", [])]


def test_a_click_and_a_box_each_outline_an_object(outliner):
    outline_path, middle = f"/scenes/{outliner.tile['scene_id']}/outline", {"point": [TILE + 16, TILE + 18]}
    eventually(lambda: outliner.project.raw("POST", outline_path, middle).is_success, seconds=200)
    outliner.press("a")
    outliner.click((16, 18))
    outliner.counts(1)
    outliner.drag((34, 32), (56, 54))
    outliner.counts(2)
    outliner.submit()

    for stored, square in zip(outliner.objects(), shapely.box(*np.transpose(SQUARES)), strict=True):
        assert (stored & square).area / (stored | square).area > 0.7
    assert [edit["origin"] for edit in outliner.labels()[0]["edits"]] == ["assisted"] * 2


def test_a_click_with_shift_adds_a_part_to_the_selected_object(outliner):
    wing = box(TILE + 14, TILE + 20, TILE + 18, TILE + 40)
    outliner.page.route("**/warm", lambda route: route.fulfill(status=204))
    outliner.page.route(
        "**/outline", lambda route: route.fulfill(json={"outline": [mapping(wing)["coordinates"]]})
    )
    outliner.draw_box(*SQUARES[0])
    outliner.press("a")
    outliner.page.keyboard.down("Shift")
    outliner.click((16, 34))
    outliner.page.keyboard.up("Shift")
    outliner.press(*"o" * 7)
    eventually(lambda: outliner.colour_at(16, 38)[0] > 100)
    outliner.submit()

    assert_outlines(outliner.objects(), box(*SQUARES[0]) | box(14, 20, 18, 40))


@pytest.mark.usefixtures("failed_requests")
def test_drawing_works_when_no_worker_answers_a_click(outliner):
    asked = []
    outliner.page.route("**/warm", lambda route: route.abort())
    outliner.page.route("**/outline", lambda route: asked.append(route))
    outliner.press("a")
    outliner.click((16, 18))
    outliner.press("n")
    outliner.sees("An outline is still on its way")
    asked[0].fulfill(status=503, json={"detail": "No worker is running."})
    outliner.sees("No worker is running.")
    outliner.draw_box(*SQUARES[0])
    outliner.submit()

    assert_outlines(outliner.objects(), box(*SQUARES[0]))
