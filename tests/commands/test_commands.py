"""The commands that call the API, as an admin would use them."""

import json
from functools import partial

import pytest

from tests.raster.samples import utm
from tests.support.api import PASSWORD
from tests.support.imagery import pair, raster
from tests.support.servers import free_port


@pytest.fixture
def as_admin(tilewise, embedded):
    return partial(tilewise, TILEWISE_URL=embedded.url, TILEWISE_TOKEN=embedded.admin.token)


def test_a_change_project_from_folders_to_an_export(as_admin, tmp_path):
    for folder in ("before", "after", "masks"):
        (tmp_path / folder).mkdir()
    for seed, name in enumerate(["north", "south"]):
        made = pair(tmp_path, name, seed=seed)
        made.before.rename(tmp_path / "before" / f"{name}.tif")
        made.after.rename(tmp_path / "after" / f"{name.upper()}.tif")
        made.mask.rename(tmp_path / "masks" / f"{name}.png")
    (tmp_path / "test.txt").write_text("south\n")
    towns = "[bold]Towns"

    as_admin("projects", "create", towns, "--kind", "change", "--tile-size", 16)
    assert "2 added, 0 already there" in as_admin("import", towns, "--before", "before", "--after", "after")
    assert "0 added, 2 already there" in as_admin("import", towns, "--before", "before", "--after", "after")
    as_admin("scenes", "hold-out", towns, "--list", "test.txt")
    assert "tiles labelled: 128" in as_admin("labels", "import", towns, "masks", "--complete")
    as_admin("budget", towns, "--total", 40, "--target-f1", 0.5)
    assert "Europe/Paris" in as_admin("schedule", towns, "0 2 * * *", "--timezone", "Europe/Paris")
    status = json.loads(as_admin("status", towns, "--wait", "--json"))
    as_admin("labels", "export", towns, "towns.geojson")

    assert (status["state"], status["budget"]["total"], status["model"]["labels"]) == (
        "target_reached",
        40,
        64,
    )
    assert "no label has changed" in as_admin("train", towns)
    assert towns in as_admin("projects", "list")
    assert len(json.loads((tmp_path / "towns.geojson").read_text())["features"]) == 128


def test_a_bad_file_fails_alone_and_the_status_says_so(as_admin, tmp_path):
    (tmp_path / "scenes").mkdir()
    raster(tmp_path / "scenes", "good.tif")
    (tmp_path / "scenes" / "bad.tif").write_text("Not imagery.")
    as_admin("projects", "create", "Fields", "--kind", "objects", "--budget", 0)

    printed = as_admin("import", "Fields", "scenes", status=1)
    assert "bad.tif" in printed
    assert "1 added, 0 already there, 1 failed" in printed
    assert "total: Input should be greater" in as_admin("budget", "Fields", "--total", -1, status=1)
    assert "Fields" in as_admin("status", "Feilds", status=1)


def test_an_import_shows_its_plan_and_resumes_without_sending_again(as_admin, embedded, tmp_path):
    project = embedded.admin.new_project(total=0)
    (tmp_path / "port").mkdir()
    years = [raster(tmp_path / "port", f"{year}.tif", seed=year, **utm()) for year in (2019, 2021, 2023)]
    raster(tmp_path / "port", "2023-BROWSE.tif")
    shown = as_admin("import", project.id, "port/*.tif", "--dry-run")
    assert "2023-BROWSE.tif: It is named as a browse image" in shown
    assert ("2 to import" in shown, project.every("/scenes")) == (True, [])

    project.add_scene(*years[:2], name="2021")
    sent = [project.upload(path) for path in years[1:]]
    assert "1 added, 1 already there" in as_admin("import", project.id, "port", "--site", "port")
    assert [(scene["name"], scene["site"]) for scene in project.every("/scenes")] == [
        ("2021", "port"),
        ("2023", "port"),
    ]
    assert not [upload for upload in project.every("/uploads") if upload["id"] >= sent[0]]


def test_signing_in_is_remembered_privately_until_signing_out(tilewise, embedded, as_admin, tmp_path):
    as_admin("users", "add", "newcomer", typed=PASSWORD)
    assert "tilewise login" in tilewise("projects", "list", status=1)
    assert "is wrong" in tilewise("login", embedded.url, "--name", "newcomer", typed="guess", status=1)
    tilewise("login", embedded.url, "--name", "newcomer", typed=PASSWORD)

    assert len(json.loads(tilewise("tokens", "list", "--json"))) == 1
    assert next(tmp_path.rglob("login.json")).stat().st_mode & 0o077 == 0
    elsewhere = f"http://127.0.0.1:{free_port()}"
    assert "not signed in" in tilewise("projects", "list", status=1, TILEWISE_URL=elsewhere)
    tilewise("logout")
    tilewise("projects", "list", status=1)


def test_inspect_needs_no_server_and_exits_1_on_what_ingest_would_refuse(tilewise, tmp_path):
    path = raster(tmp_path, size=256, **utm(metres=0.5))
    printed = tilewise("inspect", path, "--tile-size", 128)
    assert "EPSG:32631" in printed
    assert "4 of 128 px (64 m)" in printed

    path.write_bytes(path.read_bytes()[:50_000])
    assert path.name in tilewise("inspect", path, status=1)
    assert "absent.tif" in tilewise("inspect", "absent.tif", status=1)


def test_files_of_one_name_are_told_apart_by_their_folders(as_admin, tmp_path):
    for year in (2022, 2026):
        (tmp_path / str(year)).mkdir()
        raster(tmp_path / str(year), "port.tif", seed=year)
    as_admin("projects", "create", "Years", "--kind", "objects", "--budget", 0)
    as_admin("import", "Years", "2022", "2026", "--site", "port")

    assert "whole sites included: 2." in as_admin("scenes", "hold-out", "Years", "2022/port.tif")
