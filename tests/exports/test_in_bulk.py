"""Many objects or scenes at once take a few statements, and end as they would one by one."""

from collections import Counter
from contextlib import contextmanager

import pytest
from shapely import box
from sqlalchemy import event

from tests.exchange.label_files import collection, saved
from tests.raster.samples import utm
from tests.support.imagery import raster
from tilewise.imagery import ground


@contextmanager
def statements(here):
    """Counted by their first three words."""
    found, engine = Counter(), here.service.database.engine

    def count(_connection, _cursor, statement, *_):
        found[" ".join(statement.split()[:3])] += 1

    event.listen(engine, "before_cursor_execute", count)
    yield found
    event.remove(engine, "before_cursor_execute", count)


def test_replaced_objects_go_in_bulk_and_can_come_back(here, tmp_path):
    project = here.admin.new_project("objects", tile_size=128, total=0)
    project.add_scene(raster(tmp_path, "field.tif"))

    def bring(side):
        squares = [(box(x, y, x + side, y + side), {}) for x in range(0, 120, 12) for y in range(0, 120, 12)]
        project.import_labels(saved(tmp_path, "field.geojson", collection(*squares)), crs="pixels")
        outcomes = Counter(edit["outcome"] for edit in project.every("/labels")[-1]["edits"])
        drawn = project.get(f"/tiles/{project.every('/tiles')[0]['id']}")["objects"]
        return outcomes, Counter((one["revision"], max(one["outline"][0][0])[0] % 12) for one in drawn)

    bring(8)
    with statements(here) as made:
        assert bring(9) == ({"added": 100, "removed": 100}, {(1, 9): 100})
    assert (made["UPDATE objects SET"], made["INSERT INTO edits"]) == (1, 1)
    assert bring(8) == ({"changed": 100, "removed": 100}, {(3, 8): 100})


@pytest.mark.parametrize("tiles_at_once", [6, 50_000])
def test_tiles_get_their_roles_back_when_an_exclusion_goes(here, tmp_path, monkeypatch, tiles_at_once):
    monkeypatch.setattr(ground, "TILES_AT_ONCE", tiles_at_once)
    project = here.admin.new_project("objects", tile_size=64, total=0)
    for seed, (east, role) in enumerate([(0, "evaluation"), (70, "pool"), (300, "pool"), (600, "pool")]):
        scene = project.add_scene(raster(tmp_path, seed=seed, **utm(east)), role=role)
    project.call("PATCH", f"/scenes/{scene['id']}", {"role": "archived"})
    before = project.every("/tiles")
    assert Counter(tile["role"] for tile in before) == {
        "evaluation": 4,
        "excluded": 2,
        "pool": 6,
        "archived": 4,
    }

    with statements(here) as made:
        everywhere = [[[[2, -1], [4, -1], [4, 1], [2, 1]]]]
        area = project.post("/areas", {"name": "All", "kind": "exclusion", "outline": everywhere})
    assert made["UPDATE tiles SET"] == (3 if tiles_at_once == 6 else 1)
    assert Counter(tile["role"] for tile in project.every("/tiles")) == {"outside": 12, "archived": 4}
    assert project.get("/status")["tiles"]["outside"] == 12

    project.call("DELETE", f"/areas/{area['id']}")
    assert project.every("/tiles") == before
