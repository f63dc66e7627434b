"""Imported boxes, on their way to outlines."""

import json

from shapely import box

from tests.browser.workbench.analyst import assert_outlines


def test_a_box_must_be_outlined_before_its_tile_is_submitted(at_work, field, tmp_path):
    project = field(total=0, tiles=1)
    document = {
        "images": [{"id": 1, "file_name": project.every("/scenes")[0]["name"]}],
        "categories": [{"id": 1, "name": "aircraft"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 40]}],
    }
    (tmp_path / "boxes.json").write_text(json.dumps(document))
    project.finished(project.import_labels(tmp_path / "boxes.json")["id"])
    analyst = at_work(project, f"/tiles/{project.every('/tiles')[0]['id']}")
    analyst.ready()

    analyst.sees("1 imported box")
    analyst.press("Enter")
    analyst.sees("A box teaches the model nothing")
    analyst.draw_box(20, 20, 40, 30)
    analyst.submit()

    assert_outlines(analyst.objects(), box(20, 20, 40, 30))
    assert [edit["is_box"] for label in analyst.labels() for edit in label["edits"]] == [True, False]
