"""Models, predictions and labels leave through the console."""

from zipfile import ZipFile

from playwright.sync_api import expect

from tests.browser.console.driving import HOSTILE, card, change, confirm, follow, open_dialog, press, row
from tests.exports.models import disc_finder, discs
from tests.support.imagery import raster


def downloaded(page, place, link):
    with page.expect_download() as download:
        follow(place, link)
    with ZipFile(download.value.path()) as archive:
        return archive.namelist()


def test_an_imported_model_predicts_and_all_of_it_downloads(visit, admin, tmp_path):
    project = admin.new_project("objects", tile_size=64, total=0)
    project.add_scene(raster(tmp_path, pixels=discs((30, 30), (96, 30))), site=HOSTILE, role="evaluation")
    project.settled()
    *_, empty, cloudy = project.every("/tiles")
    project.label(empty, "outlined")
    project.label(cloudy, "skipped")
    page = visit(project, "/models")

    dialog = open_dialog(page, "Import")
    dialog.get_by_label("The zip of an exported model").set_input_files(disc_finder(tmp_path))
    confirm(dialog)
    expect(dialog).to_contain_text("Model 1 is live")
    press(dialog, "Done")
    assert downloaded(page, row(page, "Model 1"), "Export") == ["model.json", "model.safetensors"]

    follow(page, "Predictions")
    change(page, "Predict")
    cells = row(card(page, "By area and date"), HOSTILE).get_by_role("cell")
    expect(cells).to_have_text([HOSTILE, "Unknown", "aircraft", "2", "0", "75%"])
    assert "predictions.gpkg" in downloaded(page, page, "Download")

    follow(page, "Labels")
    press(page, "Export")
    page.get_by_role("menuitem", name="COCO").click()
    assert "annotations/val.json" in downloaded(page, page.get_by_role("dialog"), "Download")
