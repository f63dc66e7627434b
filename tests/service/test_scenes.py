"""Adding scenes, and seeing them."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tests.raster.samples import speckle, utm
from tests.support.imagery import raster
from tests.support.waiting import eventually


@pytest.fixture
def project(admin):
    return admin.new_project("objects", tile_size=64, total=0)


def picture(project, address, **params):
    bearer = {"Authorization": f"Bearer {project.token}"}
    answer = project.http.get(
        project.url + address + "".join(f"&{k}={v}" for k, v in params.items()), headers=bearer
    )
    assert answer.is_success, answer.text
    return np.moveaxis(np.asarray(Image.open(BytesIO(answer.content))), 2, 0)


def view_of(project):
    project.settled()
    return project.get(f"/tiles/{project.every('/tiles')[0]['id']}")["scene"]


def test_blocks_and_crops_show_the_scenes_own_pixels(project, tmp_path):
    pixels = speckle(3, 128, 128)
    project.add_scene(raster(tmp_path, pixels=pixels))
    view = view_of(project)
    block = picture(project, view["images"][0].format(level=0, column=0, row=0))
    crop = picture(project, view["crops"][0], x=-4, y=10, width=20, height=8)

    assert np.array_equal(block[:3, :128, :128], pixels)
    assert np.array_equal(crop[:3, :, 4:], pixels[:, 10:18, :16])
    assert not crop[3, :, :4].any()


def test_other_bands_can_be_shown(project, tmp_path):
    pixels = speckle(5, 64, 64).astype(np.uint16)
    pixels[4] = np.arange(64) * 100 + 2
    project.add_scene(raster(tmp_path, pixels=pixels))
    view = view_of(project)
    red = picture(project, view["crops"][0], x=0, y=0, width=64, height=64, bands="5,1,2")[0]

    assert view["dates"][0]["bands"] == 5
    assert (red[0, 0], red[0, -1], (np.diff(red[0].astype(int)) >= 0).all()) == (0, 255, True)
    assert "bands 1 to 5" in project.refusal(
        422, "GET", f"/scenes/{view['id']}/images/0/0/0/0.png?bands=6,1,2"
    )


def test_dark_colour_is_stretched_on_request(project, tmp_path):
    project.add_scene(raster(tmp_path, pixels=speckle(3, 64, 64, high=60)))
    address, whole = view_of(project)["crops"][0], {"x": 0, "y": 0, "width": 64, "height": 64}

    assert picture(project, address, **whole).max() <= 60
    assert picture(project, address, **whole, stretch=True).max() == 255


def test_adding_a_scene_again_changes_nothing_and_a_name_is_not_reused(project, tmp_path):
    first = project.add_scene(raster(tmp_path, "a.tif"))

    assert project.add_scene(raster(tmp_path, "copy.tif"))["id"] == first["id"]
    other = {"uploads": [project.upload(raster(tmp_path, "a.tif", seed=1))]}
    assert "already named" in project.refusal(409, "POST", "/scenes", other)
    assert project.settled()["tiles"]["pool"] == 4


def test_a_file_that_is_no_raster_is_refused_at_once(project, tmp_path):
    (tmp_path / "notes.tif").write_text("Not imagery.")
    upload = project.upload(tmp_path / "notes.tif")

    (left_out,) = project.post("/plan", {"files": [{"upload": upload, "path": "notes.tif"}]})["left_out"]
    assert (left_out["failed"], "notes.tif is not a raster" in left_out["reason"]) == (True, True)
    assert "notes.tif" in project.refusal(422, "POST", "/scenes", {"uploads": [upload]})
    assert project.every("/scenes") == []


def test_a_truncated_raster_fails_alone_and_can_be_added_again(project, tmp_path):
    path = raster(tmp_path, "cut.tif", size=256)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    project.add_scene(path)
    project.add_scene(raster(tmp_path, "sound.tif", seed=1))
    project.settled()

    (failed,) = project.every("/scenes", state="failed")
    assert "cut.tif" in failed["error"]
    assert [scene["name"] for scene in project.every("/scenes", state="ready", name="SOUND")] == ["sound.tif"]
    path.write_bytes(whole)
    project.add_scene(path)
    assert project.settled()["scenes"] == {"pool": 2, "evaluation": 0, "ingesting": 0, "failed": 0}


def test_a_files_name_is_only_a_name(project, deployment, tmp_path):
    name = "../../<b>100%.tif"
    upload = project.call("POST", "/uploads", params={"name": name}, content=raster(tmp_path).read_bytes())

    assert project.post("/scenes", {"uploads": [upload["id"]]})["name"] == "<b>100%.tif"
    assert list(deployment.folder.rglob("*100%*")) == []


def test_a_pair_that_does_not_overlap_is_refused_with_the_distance(admin, tmp_path):
    project = admin.new_project()
    uploads = [project.upload(raster(tmp_path, **utm(x=east, metres=1))) for east in (0, 20_000)]

    assert "20.0 km apart" in project.refusal(422, "POST", "/scenes", {"uploads": uploads})
    assert "two uploads" in project.refusal(422, "POST", "/scenes", {"uploads": uploads[:1]})


def test_an_estimate_suggests_a_resolution_and_scenes_are_brought_to_it(project, tmp_path):
    sizes = [(0.5, 0), (0.55, 1000), (0.25, 2000)]
    scenes = [[project.upload(raster(tmp_path, seed=east, **utm(x=east, metres=m)))] for m, east in sizes]
    assert project.post("/estimate", {"scenes": scenes})["suggested_resolution"] == 0.5

    project.call("PATCH", "", {"resolution": 0.5})
    estimate = project.post("/estimate", {"scenes": scenes})
    for uploads in scenes:
        project.post("/scenes", {"uploads": uploads})
    assert project.settled()["tiles"]["pool"] == estimate["tiles"] == 4 + 4 + 1
    assert estimate["tile_metres"] == pytest.approx(32, rel=0.01)
    assert [scene["width"] for scene in project.every("/scenes")] == [128, 128, 64]

    coarse = {"uploads": [project.upload(raster(tmp_path, seed=7, **utm(metres=10)))]}
    assert "pixels of 10 m" in project.refusal(422, "POST", "/scenes", coarse)


def test_tile_size_and_resolution_freeze_with_the_first_scene(project, tmp_path):
    project.call("PATCH", "", {"tile_size": 128, "resolution": 1})
    assert project.call("PATCH", "", {"resolution": None})["resolution"] is None
    project.add_scene(raster(tmp_path))

    assert "tile size" in project.refusal(409, "PATCH", "", {"tile_size": 64})
    assert "resolution" in project.refusal(409, "PATCH", "", {"resolution": 2})
    assert project.call("PATCH", "", {"tile_size": 128, "guide": "Still editable."})["tile_size"] == 128


def test_only_a_project_without_scenes_can_be_deleted(admin, project, tmp_path):
    abandoned = admin.new_project()
    abandoned.upload(raster(tmp_path))
    abandoned.call("DELETE", "")
    project.add_scene(raster(tmp_path))
    project.settled()

    abandoned.refusal(404, "GET", "")
    assert admin.new_project().id > abandoned.id
    assert "never erased" in project.refusal(409, "DELETE", "")


def test_a_delivery_is_one_scene_and_its_uploads_can_serve_two_pairs(admin, tmp_path):
    project = admin.new_project(total=0)
    old, new = (project.upload(raster(tmp_path, f"{seed}.tif", seed=seed, **utm())) for seed in (1, 2))
    parts = [raster(tmp_path, f"mid_R1C{n + 1}.tif", seed=3 + n, size=64, **utm(x=32 * n)) for n in (0, 1)]
    (tmp_path / "mid.IMD").write_text("firstLineTime = 2021-03-04T10:20:30.5Z;")
    middle = {"parts": [*map(project.upload, parts)], "sidecars": [project.upload(tmp_path / "mid.IMD")]}
    project.post("/scenes", {"uploads": [old, middle], "keep": middle["parts"] + middle["sidecars"]})
    project.settled()
    eventually(lambda: "is not there" in project.raw("POST", "/estimate", {"scenes": [[old]]}).text)
    project.post("/scenes", {"uploads": [middle | {"bands": [3, 2, 1]}, new]})
    project.settled()

    first, second = project.every("/scenes")
    assert (first["name"], first["acquired_at"][:19]) == ("mid.tif", "2021-03-04T10:20:30")
    assert (second["state"], second["width"], second["height"]) == ("ready", 128, 64)
    assert project.every("/uploads") == []


def test_a_server_with_no_import_folders_reads_none(project, tmp_path):
    assert "TILEWISE_IMPORT_FOLDERS" in project.refusal(409, "POST", "/folders", {"path": str(tmp_path)})


def test_lists_page_by_key(project, tmp_path):
    project.add_scene(raster(tmp_path))
    project.settled()
    first = project.get("/tiles", limit=3)
    last = project.get("/tiles", limit=3, after=first["next"])

    assert (len(first["items"]), last["next"]) == (3, None)
    assert first["items"] + last["items"] == project.every("/tiles")
