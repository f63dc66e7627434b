"""Deliveries as their vendors lay them out: each is one scene, in true colour."""

import numpy as np
import pytest

from tests.raster.samples import ingest, speckle, utm
from tilewise.intake.local import plan_paths

S2 = "S2A.SAFE/IMG_DATA/R{0}m/T31UET_20210304T102021_{1}_{0}m.jp2"
LANDSAT_8 = "LC08_L2SP_199024_20210304_20220101_02_T1_{}.TIF"
LANDSAT_5 = "LT05_L2SP_199024_20100304_20230101_02_T1_{}.TIF"
NEO = "IMG_01_PNEO4_{0}/IMG_PNEO4_202401241018189_{0}_ORT_1_{1}_R1C1.TIF"
SKYSAT = "20210304_102030_ssc4_u0001_{}.tif"


@pytest.fixture
def deliver(make, tmp_path):
    """From each path's bands and pixels a side. All cover one ground, and no two have the same values."""

    def deliver(files, kind="objects"):
        for seed, (path, (bands, size)) in enumerate(files.items()):
            make(path, bands=bands, size=size, dtype="uint16", seed=seed, **utm(metres=8 / size))
        intake, plan = plan_paths([tmp_path / "in"], kind=kind)
        placed = [path for scene in plan.scenes for path in scene.files]
        assert sorted(placed + [entry.path for entry in plan.left_out]) == sorted(intake.files)
        return intake, plan

    return deliver


def grey(pattern, layers, size=8):
    return {pattern.format(layer): (1, size) for layer in layers.split()}


@pytest.mark.parametrize(
    ("files", "bands"),
    [
        (
            grey(S2.format(10, "{}"), "B04 B03 B02 B08 AOT WVP")
            | grey(S2.format(20, "{}"), "B02 B03 B04 B8A SCL", 4)
            | {S2.format(10, "TCI"): (3, 8)},
            4,
        ),
        (grey("red_sea/{}.tif", "B04 B03 B02") | grey("red_sea/{}.tif", "B01 B11 SCL", 4), 3),
        (grey(LANDSAT_8, "SR_B4 SR_B3 SR_B2 SR_B1 SR_B5 ST_B10 ST_QA SR_QA_AEROSOL QA_PIXEL"), 5),
        (grey(LANDSAT_8, "B4 B3 B2 B1 B10 SZA") | grey(LANDSAT_8, "B8", 16), 5),
        (grey(LANDSAT_5, "SR_B3 SR_B2 SR_B1 SR_B4"), 4),
        (grey("blue_lake_{}.tif", "red green blue nir"), 4),
    ],
)
def test_a_file_for_each_band_is_one_scene_in_true_colour(deliver, tmp_path, files, bands):
    intake, plan = deliver(files)
    (scene,) = plan.scenes
    stored = ingest(*intake.deliveries(scene), folder=tmp_path)

    shown = stored.values()[np.subtract(stored.description.dates[0].rgb_bands, 1)]
    assert np.array_equal(shown, np.concatenate([speckle(1, 8, 8, seed=seed) for seed in range(3)]))
    assert len(stored.values()) == bands


def test_landsat_is_paired_by_when_it_was_taken_and_not_processed(deliver):
    (scene,) = deliver(grey(LANDSAT_8, "B2 B3 B4") | grey(LANDSAT_5, "B1 B2 B3"), "change")[1].scenes
    assert [date.raster.acquired.year for date in scene.dates] == [2010, 2021]


@pytest.mark.parametrize("damaged", ["B3", "B5"])
def test_a_damaged_band_fails_its_whole_delivery(deliver, make, damaged):
    make(LANDSAT_8.format(damaged)).write_bytes(b"II*\0")
    plan = deliver(grey(LANDSAT_8, "B2 B3 B4 B5 SZA".replace(damaged, "")))[1]
    assert (plan.scenes, len(plan.failures)) == ([], 1)


def test_map_sheets_that_are_named_like_bands_stay_apart(make, tmp_path):
    for n in (2, 3, 4):
        make(f"sheet_B{n}.tif", bands=1, **utm(x=4 * n))
    assert len(plan_paths([tmp_path / "in"], kind="objects")[1].scenes) == 3


@pytest.mark.parametrize(
    ("files", "sharpened", "rgb"),
    [
        (
            {"10300-ms.tif": (8, 4), "10300-pan.tif": (1, 16), "10300-visual.tif": (3, 16)}
            | grey("10300-{}.tif", "clouds water pan-flare ms-saturation terrain-shadows"),
            True,
            [5, 3, 2],
        ),
        (
            {
                "IMG_PHR1A_MS_002/IMG_PHR1A_MS_ORT_R1C1.TIF": (4, 4),
                "IMG_PHR1A_P_001/IMG_PHR1A_P_ORT_R1C1.TIF": (1, 16),
                "LIBRARY/LOGO.JPG": (3, 4),
            },
            True,
            [1, 2, 3],
        ),
        (
            {
                NEO.format("MS-FS", "RGB"): (3, 4),
                NEO.format("MS-FS", "NED"): (3, 4),
                NEO.format("PAN", "P"): (1, 16),
            },
            True,
            [1, 2, 3],
        ),
        ({NEO.format("PMS-FS", "RGB"): (3, 8), NEO.format("PMS-FS", "NED"): (3, 8)}, False, [1, 2, 3]),
        ({"1_3B_AnalyticMS_SR_8b_clip.tif": (8, 8), "1_3B_Visual_clip.tif": (3, 8)}, False, [6, 4, 2]),
        (
            {
                SKYSAT.format("pansharpened"): (4, 16),
                SKYSAT.format("analytic"): (4, 8),
                SKYSAT.format("panchromatic_dn"): (1, 16),
            },
            False,
            [3, 2, 1],
        ),
        ({"images/x.tif": (3, 8), "masks/x.tif": (1, 8), "images/x_mask.tif": (1, 8)}, False, [1, 2, 3]),
    ],
)
def test_the_best_layer_of_a_take_is_its_only_scene(deliver, files, sharpened, rgb):
    (scene,) = deliver(files)[1].scenes
    (date,) = scene.dates
    assert date.path.endswith(next(iter(files)))
    assert (bool(date.pan), date.raster.rgb_bands) == (sharpened, rgb)


def test_layers_of_other_times_or_ground_are_scenes_of_their_own(make, tmp_path):
    make("x_rgb.tif", taken="2019-01-01", **utm()), make("x_visual.tif", taken="2021-01-01", **utm())
    make("lake.tif", **utm()), make("lake_water.tif", **utm(x=3))
    assert len(plan_paths([tmp_path / "in"], kind="objects")[1].scenes) == 4


def test_a_clipped_planet_scene_finds_its_metadata(deliver, make):
    make("1_3B_AnalyticMS_8b_metadata_clip.xml").write_text("<ps:acquisitionDateTime>2021-03-04T10:20:30Z<")
    (scene,) = deliver({"1_3B_AnalyticMS_SR_8b_harmonized_clip.tif": (8, 8)})[1].scenes
    assert scene.dates[0].raster.acquired.year == 2021
