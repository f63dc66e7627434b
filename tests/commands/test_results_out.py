"""Labels, predictions and models through the command."""

from functools import partial

from tests.exports.models import disc_finder, discs
from tests.exports.reading import band, features, sheet
from tests.raster.samples import utm
from tests.support.api import drawing
from tests.support.imagery import raster


def test_a_model_goes_in_and_out_and_predicts_the_same_with_no_server(tilewise, embedded, tmp_path):
    as_admin = partial(tilewise, TILEWISE_URL=embedded.url, TILEWISE_TOKEN=embedded.admin.token)
    project = embedded.admin.new_project("objects", tile_size=64, total=0)
    scene = raster(tmp_path, "field.tif", pixels=discs((30, 30), (64, 90)), **utm(metres=1))
    project.add_scene(scene, role="evaluation")

    assert "Model 1 is live" in as_admin("models", "import", project.id, disc_finder(tmp_path))
    assert "2 by the model" in as_admin("predictions", project.id, "served", "--scene", "Field")
    assert "is there already" in as_admin("predictions", project.id, "served", status=1)
    as_admin("models", "export", project.id, "model")
    assert "Give one raster" in tilewise("predict", "model", scene, scene, status=1)
    assert "cannot show 4, 3, 2" in tilewise("predict", "model", scene, "--bands", "4,3,2", status=1)
    tilewise("predict", "model", scene)

    served, offline = tmp_path / "served", tmp_path / "field-predictions"
    assert sheet(offline / "table.csv") == sheet(served / "table.csv")
    assert (band(offline / "probabilities/field.tif") == band(served / "probabilities/field.tif")).all()
    assert sorted(path.name for path in offline.iterdir()) == sorted(path.name for path in served.iterdir())

    project.label(project.every("/tiles")[0], "outlined", edits=[drawing(21, 21, 40, 40)])
    assert "1 val" in as_admin("labels", "export", project.id, "labels.GPKG")
    assert "For coco" in as_admin("labels", "export", project.id, "coco.json", "--format", "coco", status=1)
    assert len(features(tmp_path / "labels.GPKG", "objects")) == 1
