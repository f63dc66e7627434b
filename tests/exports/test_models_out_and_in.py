"""Models as files."""

import json
from zipfile import ZipFile

import pytest
import safetensors.numpy
import torch

from tests.exports.in_process import unpacked
from tests.exports.models import disc_finder, discs, import_model
from tests.raster.samples import utm
from tests.support.api import drawing
from tests.support.imagery import TILE, add_pair, raster, true_answer


def exported(project, folder):
    path = folder / f"{project.id}.zip"
    path.write_bytes(project.raw("GET", f"/models/{project.get('/status')['model']['id']}/file").content)
    return path


def label_truly(project, **which):
    for tile in project.every("/tiles", **which):
        project.label(tile, true_answer(tile, 64))


def trained(here, project):
    project.post("/trainings")
    here.model_worker.drain("model")
    return project.get("/status")["model"]


@pytest.mark.parametrize("placed", [True, False])
def test_a_model_travels_and_is_never_scored_on_ground_that_it_learnt(here, tmp_path, placed):
    def add(project, name, seed, x, **settings):
        profile = utm(x=x, metres=1) if placed else {}
        add_pair(project, tmp_path, name, size=64, seed=seed, profile=profile, **settings)

    home, away, onward = (here.admin.new_project(tile_size=TILE, total=0) for _ in range(3))
    add(home, "learnt", 0, 0)
    label_truly(home)
    trained(here, home)
    # On the Earth, another date of that ground; in pixels, only the same files can be known again.
    for project in (away, onward):
        add(project, "again", int(placed), 0, role="evaluation")
        add(project, "fresh", 2, 1000, role="evaluation")
        label_truly(project)
    path = exported(home, tmp_path)
    summary = import_model(here, away, path)["result"]["summary"]
    first = away.get("/status")["model"]

    assert json.loads((unpacked(path) / "model.json").read_text())["classes"] == ["changed"]
    assert (first["imported_from"], first["evaluation_labels"]) == (path.name, 16)
    assert summary.endswith("it has trained on their ground: 16.")
    assert "already model 1" in import_model(here, away, path)["error"]

    add(away, "more", 3, 2000)
    label_truly(away, role="pool")
    child = trained(here, away)
    assert (child["parent_id"], child["evaluation_labels"]) == (first["id"], 16)
    ancestor, descendant = (
        safetensors.numpy.load_file(unpacked(exported(project, tmp_path)) / "model.safetensors")
        for project in (home, away)
    )
    assert (ancestor["centre"] == descendant["centre"]).all()
    assert (ancestor["output.weight"] != descendant["output.weight"]).any()
    import_model(here, onward, exported(away, tmp_path))
    assert onward.get("/status")["model"]["evaluation_labels"] == 16


def test_an_imported_object_model_is_scored_and_a_worse_one_stays_out(here, tmp_path):
    project = here.admin.new_project("objects", tile_size=64, total=0, classes=["Aircraft", "ship"])
    centres = [(x, y) for y in (30, 96) for x in (30, 96, 160, 224)]
    project.add_scene(raster(tmp_path, pixels=discs(*centres, width=256)), role="evaluation")
    for tile, (x, y) in zip(project.every("/tiles"), centres, strict=True):
        project.label(tile, "outlined", edits=[drawing(x - 8, y - 8, x + 9, y + 9, class_name="Aircraft")])
    path = disc_finder(tmp_path)
    assert import_model(here, project, path)["result"]["summary"] == "Model 1 is live: F1 1.000."

    blind = safetensors.numpy.load_file(unpacked(path) / "model.safetensors")
    blind["head.bias"] = blind["head.bias"] - 100
    job = import_model(here, project, disc_finder(tmp_path, weights=safetensors.numpy.save(blind)))
    assert job["result"]["summary"] == "Model 2 is clearly worse: F1 0.000."
    del blind["head.bias"]
    job = import_model(here, project, disc_finder(tmp_path, weights=safetensors.numpy.save(blind)))
    assert "do not fit" in job["error"]
    assert len(project.every("/models")) == 2


def test_a_pickle_or_a_model_that_does_not_match_is_refused_with_its_cause(here, tmp_path):
    project = here.admin.new_project("objects")

    def refusal(path, to=project):
        return to.refusal(422, "POST", "/models", {"upload": to.upload(path)})

    def altered(old, new):
        with ZipFile(disc_finder(tmp_path)) as whole, ZipFile(tmp_path / "altered.zip", "w") as copy:
            copy.writestr("model.json", whole.read("model.json").replace(old, new))
            copy.writestr("model.safetensors", whole.read("model.safetensors"))
        return tmp_path / "altered.zip"

    for as_zip in (True, False):
        torch.save({"weight": torch.ones(1)}, tmp_path / "best.pt", _use_new_zipfile_serialization=as_zip)
        assert "is a pickle" in refusal(tmp_path / "best.pt")
        assert "is a pickle" in refusal(disc_finder(tmp_path, weights=(tmp_path / "best.pt").read_bytes()))
    assert "not a zip" in refusal(raster(tmp_path))
    assert "not those that it describes" in refusal(disc_finder(tmp_path, weights_sha256="0"))
    assert "later release" in refusal(altered(b'"format_version": 1', b'"format_version": 2'))
    assert "threshold for each" in refusal(altered(b'"aircraft"', b'"aircraft", "ship"'))
    assert "finds ship" in refusal(disc_finder(tmp_path, classes=["ship"]))
    assert "network goupilleau" in refusal(disc_finder(tmp_path, network="goupilleau"))
    assert "0.3 m to a pixel" in refusal(disc_finder(tmp_path, resolution=0.3))
    assert "a model for objects" in refusal(disc_finder(tmp_path), to=here.admin.new_project())
