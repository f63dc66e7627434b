import json

import numpy as np
import pytest
import shapely
from PIL import Image

from tests.simulation.recording import RecordingLearner
from tilewise_cli.simulation import running
from tilewise_cli.synthetic import airfield, town


@pytest.fixture(scope="session")
def airfields(tmp_path_factory):
    """Options for two pool scenes and a test scene, each of 8 × 8 tiles."""
    folder = tmp_path_factory.mktemp("airfields")
    (folder / "images").mkdir()
    coco = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "aircraft"}]}
    coco["categories"].append({"id": 2, "name": "<b>ship</b>"})
    for seed in range(3):
        coco["images"].append(
            {"id": seed, "file_name": f"train/field-{seed}.tif", "width": 512, "height": 512}
        )
        for outline in airfield(folder / "images" / f"field-{seed}.tif", seed=seed, size=512):
            ring = shapely.get_coordinates(outline.exterior).ravel().tolist()
            coco["annotations"].append({"image_id": seed, "category_id": 1, "segmentation": [ring]})
    (folder / "truth.json").write_text(json.dumps(coco))
    (folder / "test.txt").write_text("field-1.tif\n")
    return {
        "images": folder / "images",
        "truth": folder / "truth.json",
        "class": "aircraft",
        "test-scenes": folder / "test.txt",
        "tile-size": 64,
        "cache": folder / "cache",
    }


@pytest.fixture(scope="session")
def towns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("towns")
    options = {name: folder / name for name in ("before", "after", "truth")}
    for part in options.values():
        part.mkdir()
    for seed in range(3):
        changed = town(
            folder / "before" / f"{seed}.tif", folder / "after" / f"{seed}.tif", seed=seed, size=384
        )
        Image.fromarray(changed.astype(np.uint8) * 255).save(folder / "truth" / f"{seed}.png")
    (folder / "test.txt").write_text("2.tif\n")
    return options | {"test-scenes": folder / "test.txt", "tile-size": 32}


@pytest.fixture
def learner(monkeypatch):
    recording = RecordingLearner()
    monkeypatch.setattr(running, "make_learner", lambda *_, **__: recording)
    return recording
