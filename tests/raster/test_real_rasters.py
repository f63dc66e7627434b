"""Ordinary files from other projects' test data, which cannot be shipped with this one."""

import os
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image
from rasterio.enums import Resampling
from rasterio.vrt import WarpedVRT

from tests.raster.samples import ingest
from tilewise.errors import InvalidInputError
from tilewise.intake.local import one_date, plan_paths, sendable
from tilewise.raster.display import render_block, top_level
from tilewise.raster.georeference import to_lonlat
from tilewise.raster.inspection import inspect_raster
from tilewise.raster.source import Source

DATA = os.environ.get("TILEWISE_TEST_DATA")
pytestmark = pytest.mark.skipif(not DATA, reason="TILEWISE_TEST_DATA is not set")
FILES = (
    {path.name: Source(path, path.name) for path in sorted(Path(DATA, "rasters").iterdir())} if DATA else {}
)

REFUSED = {
    ".vrt": "is a VRT",
    ".geojson": "not a raster",
    ".jgw": "not a raster",
    ".pgw": "not a raster",
    "bgrn_all_nodata.tif": "every pixel is nodata",
}
NOT_GEOREFERENCED = (".jpg", ".png", "rotated_tiny.tif")
WITH_NODATA = (
    "RGB.byte", "aerial_alpha", "aerial_internal_mask", "bgra", "dateline", "geotiff_misnamed", "int16",
    "palette", "rgb_uint16", "sar_float32", "sar_gcp", "sentinel2",
)  # fmt: skip
FLAT = "bgra_uint16.tif"


@pytest.mark.parametrize("name", FILES)
def test_each_file_shows_well_or_is_refused_with_its_cause(tmp_path, name):
    for ending, cause in REFUSED.items():
        if name.endswith(ending):
            with pytest.raises(InvalidInputError, match=cause):
                ingest(FILES[name], folder=tmp_path)
            return
    stored = ingest(FILES[name], folder=tmp_path)
    scene = stored.description
    assert (
        scene.georeferenced == inspect_raster(FILES[name]).georeferenced != name.endswith(NOT_GEOREFERENCED)
    )
    assert scene.dates[0].masked == name.startswith(WITH_NODATA)
    png = render_block(
        stored.paths[0], scene, date=0, level=top_level(scene.width, scene.height), column=0, row=0
    )
    rgba = np.asarray(Image.open(BytesIO(png)).convert("RGBA"))
    shown = rgba[rgba[..., 3] > 0, :3]
    assert 40 < shown.mean() < 190
    assert shown.std() > 20 or name == FLAT


def test_a_real_scene_is_cut_at_the_antimeridian(tmp_path):
    scene = ingest(FILES["dateline.tif"], folder=tmp_path).description
    [footprint] = to_lonlat([shapely.box(0, 0, scene.width, scene.height)], scene)
    assert len(footprint.geoms) == 2
    assert footprint.area < 10


def test_real_pan_and_colour_are_sharpened_as_gdal_would(tmp_path):
    colour, pan = FILES["rotterdam_ms4_float64.tif"], FILES["rotterdam_pan.tif"]
    intake, plan = plan_paths([colour.path, pan.path], kind="objects")
    stored = ingest(*intake.deliveries(*plan.scenes), folder=tmp_path)

    def band(source, number):
        return f"<SourceFilename>{source.path}</SourceFilename><SourceBand>{number}</SourceBand>"

    spectral = "".join(f'<SpectralBand dstBand="{n}">{band(colour, n)}</SpectralBand>' for n in range(1, 5))
    recipe = (
        f"<PansharpeningOptions><PanchroBand>{band(pan, 1)}</PanchroBand>{spectral}</PansharpeningOptions>"
    )
    with rasterio.open(f'<VRTDataset subClass="VRTPansharpenedDataset">{recipe}</VRTDataset>') as direct:
        assert np.median(np.abs(stored.values() - direct.read())) < 1
    with rasterio.open(pan.path) as fine:
        assert np.median(np.abs(stored.values().mean(axis=0) - fine.read(1))) < 0.01


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".vrt")])
def test_a_vrt_keeps_its_control_points_or_rpcs_as_a_geotiff(tmp_path, name):
    (vrt,) = one_date(FILES[name].path).parts
    direct = ingest(vrt, folder=tmp_path)
    converted = ingest(Source(sendable(vrt, tmp_path / "sent.tif"), name))

    assert np.array_equal(converted.rgb(), direct.rgb())
    assert np.allclose(converted.description.lonlat, direct.description.lonlat, rtol=0, atol=1e-6)


def test_world_files_place_a_picture_where_its_geotiff_lies():
    true = inspect_raster(FILES["aerial_alpha.tif"]).footprint
    for name in ("derived_worldfile.png", "derived_worldfile.jpg"):
        placed = inspect_raster(one_date(FILES[name].path, crs="EPSG:26913"))
        assert np.allclose(placed.footprint, true, rtol=0, atol=1e-8)


def test_a_pair_from_two_sensors_lines_up_better_than_a_plain_warp(tmp_path):
    colour, pan = FILES["rotterdam_ms4_float64.tif"], FILES["rotterdam_pan.tif"]
    stored = ingest(colour, pan, folder=tmp_path)
    with rasterio.open(colour.path) as coarse, rasterio.open(pan.path) as fine:
        grid = {"transform": fine.transform, "width": fine.width, "height": fine.height}
        with WarpedVRT(coarse, resampling=Resampling.cubic, **grid) as warped:
            plain, corrected = (
                np.corrcoef(bands.mean(axis=0).ravel(), fine.read(1).ravel())[0, 1]
                for bands in (warped.read(), stored.values(0))
            )
        assert corrected > plain + 0.02
        assert np.array_equal(stored.values(1), fine.read())
