"""What keeps lists and dashboards quick gives the same answers, and does not read what it need not."""

import random
from contextlib import contextmanager
from itertools import product

import pytest
from sqlalchemy import event

from tests.review.team import cases, review
from tests.support.api import drawing
from tests.support.imagery import add_pair, pair
from tilewise.browsing import gallery
from tilewise.labelling import tally
from tilewise.loop.advance import locked
from tilewise.loop.sweeper import Sweeper
from tilewise.review import share

on_sqlite = pytest.mark.parametrize("here", ["sqlite"], indirect=True, scope="session")


@contextmanager
def counting_steps(here):
    """Of SQLite's virtual machine, so they follow the rows that are read."""
    steps, engine = [], here.service.database.engine

    def begin(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 10)

    def end(connection, *_):
        connection.set_progress_handler(None, 0)

    for name, listener in (("checkout", begin), ("checkin", end)):
        event.listen(engine, name, listener)
    yield steps
    for name, listener in (("checkout", begin), ("checkin", end)):
        event.remove(engine, name, listener)


def test_a_kept_tally_says_what_counting_afresh_does(here, new_team, tmp_path, monkeypatch):
    monkeypatch.setattr(tally, "KEPT_AT_ONCE", 5)
    t, chance = new_team(), random.Random(0)
    mask, scene = pair(tmp_path, "pool").mask, f"/scenes/{t.tiles[0]['scene_id']}"

    def label(person):
        tile = chance.choice(t.tiles[:8])
        shown = t.view(tile)["tile"] if chance.random() < 0.8 else tile
        person.label(shown, chance.choice(["changed", "unchanged", "skipped"]))

    steps = [lambda: label(t.a), lambda: label(t.b), lambda: label(t.r)] * 8
    steps += [lambda c=complete: t.admin.import_labels(mask, complete=c) for complete in (True, False)]
    steps += [lambda r=role: t.admin.call("PATCH", scene, {"role": r}) for role in ("evaluation", "pool")]
    chance.shuffle(steps)
    seen = set()
    for step in steps:
        step()
        with locked(here.service, t.admin.id) as (db, project):
            with_kept, kept, project.tally = tally.counts(db, project=project), project.tally, {}
            assert with_kept == tally.counts(db, project=project)
            project.tally = kept
            tally.keep(db, project=project)
        seen |= set(+with_kept)
    assert seen >= {"skips", "corrections", "conflicts", "imports", "evaluation", "by_analysts"}


def test_pages_of_tiles_hold_each_match_once_and_in_order(new_team, tmp_path):
    t, other = new_team(), new_team()
    second = add_pair(t.admin, tmp_path, "held", seed=1, size=32, role="evaluation")
    for tile, answer in zip(t.tiles[::5], ["changed", "skipped"] * 5, strict=False):
        t.a.label(tile, answer)
    every = t.admin.every("/tiles")
    assert [tile["id"] - every[0]["id"] for tile in every[:64]] == list(range(64))
    assert len(every) == 68
    for values in product([None, second["id"]], [None, "pool", "evaluation"], [None, "skipped"]):
        wanted = {name: one for name, one in zip(["scene_id", "role", "state"], values, strict=True) if one}
        pages = [t.admin.get("/tiles", limit=20, **wanted)]
        while pages[-1]["next"]:
            pages.append(t.admin.get("/tiles", limit=20, after=pages[-1]["next"], **wanted))
        listed = [tile for page in pages for tile in page["items"]]
        assert listed == [tile for tile in every if wanted.items() <= tile.items()]
    review(t.r, {"tile": every[0]}, "accepted")
    for path in ("/labels", "/reviews"):
        assert [len(team.admin.every(path, tile_id=every[0]["id"])) for team in (t, other)] == [1, 0]
    assert other.admin.every("/tiles", scene_id=second["id"]) == []


@pytest.mark.parametrize("few", [0, 1000])
def test_the_gallery_finds_the_same_from_labels_as_from_objects_or_tiles(new_team, monkeypatch, few):
    monkeypatch.setattr(gallery, "FEW", few)
    t = new_team("objects")
    t.a.label(t.tiles[0], "outlined", edits=[drawing(10, 63.5, 20, 70)])
    for tile in t.tiles[1:]:
        t.a.label(tile, "outlined")

    def shown(**wanted):
        return [(one["tile"]["id"], len(one["objects"])) for one in t.admin.every("/gallery", **wanted)]

    assert shown(class_name="aircraft") == [(t.tiles[2]["id"], 1), (t.tiles[0]["id"], 1)]
    assert (len(shown(role="pool")), shown(role="evaluation")) == (4, [])


@on_sqlite
def test_polls_and_pages_read_no_more_as_tiles_and_labels_grow(here, new_team, tmp_path):
    t = new_team(review_share=0.1)
    t.admin.import_labels(pair(tmp_path, "pool").mask)
    scene = t.tiles[0]["scene_id"]
    paths = [
        "/status",
        "/quality",
        "/gallery?limit=5",
        f"/gallery?scene_id={scene}",
        "/gallery?role=excluded",
    ]
    paths += ["/tiles?state=skipped", f"/tiles?scene_id={scene}&role=pool&state=unlabelled"]

    def steps_of(path):
        with counting_steps(here) as steps:
            t.admin.call("GET", path)
        return len(steps)

    Sweeper(here.service).tick()
    before = {path: steps_of(path) for path in paths}
    add_pair(t.admin, tmp_path, "large", seed=1, size=512)
    add_pair(t.admin, tmp_path, "held", seed=2, size=512, role="evaluation")
    t.admin.import_labels(pair(tmp_path, "large", seed=1, size=512).mask)
    Sweeper(here.service).tick()

    assert t.admin.get("/status")["budget"]["imports"] == 64 + 1024
    assert [path for path in paths if steps_of(path) > before[path] + 50] == []


@on_sqlite
def test_one_shortlist_serves_many_verdicts_and_the_whole_share_is_still_reviewed(new_team, monkeypatch):
    monkeypatch.setattr(share, "SHORTLIST", 16)
    t, shortlist, made = new_team(review_share=0.75), share.shortlist, []
    monkeypatch.setattr(
        share, "shortlist", lambda *given, **named: made.append(1) or shortlist(*given, **named)
    )
    for tile in t.tiles[:32]:
        t.a.label(tile, "changed")
    reviewed = []
    while held := cases(t.r):
        review(t.r, held[0], "accepted")
        reviewed.append((held[0]["tile"]["id"], len(made)))

    assert len(dict(reviewed)) == len(reviewed) == 24
    assert [lists for _, lists in reviewed[:16]] == [1] * 8 + [2] * 8
