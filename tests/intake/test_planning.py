"""From a heap of files to scenes."""

import numpy as np
import pytest
from affine import Affine

from tests.raster.samples import ingest, speckle, utm, write
from tilewise.errors import InvalidInputError
from tilewise.intake.local import plan_paths
from tilewise.intake.names import pair_name
from tilewise.intake.planning import Intake
from tilewise.intake.schemas import Corrections, ImportOptions
from tilewise.raster.source import Source


def pairs_in(plan):
    return sorted(
        [date.path.partition("in/")[2] or date.path for date in scene.dates] for scene in plan.scenes
    )


@pytest.fixture
def by_name(tmp_path):
    plain = write(tmp_path, speckle(1, 4, 4)).path
    return lambda paths, **more: Intake({path: Source(plain, path) for path in paths}, **more).plan("change")


@pytest.mark.parametrize(
    "pairs",
    [
        ["port_before.tif port_after.tif", "town-PRE.png town-post.png"],
        ["2019/tile_1900.png 2024/tile_1900.png", "2019/tile_1901.png 2024/tile_1901.png"],
        ["town-1-before.tif town-1.tif", "town-2-before.tif town-2.tif"],
        ["set/before/1.jpg set/after/1.jpg", "set/before/10.jpg set/after/10.jpg"],
        ["A/x.png B/x.png"],
        ["im1/x.png im2/x.png"],
        ["new/x_pre.png new/x_post.png"],
        ["oslo/before.tif oslo/after.tif", "rome/before.tif rome/after.tif"],
        [
            "site_a_2019-12-01.tif site_a_2021-01-05.tif",
            "site_b_20190301T101500.tif site_b_20190302T091500.tif",
        ],
        ["2019/x.tif 2024/x.tif"],
        ["t_2001_before.tif t_2001_after.tif", "t_2002_before.tif t_2002_after.tif"],
        ["x_2018.tif x_2019.tif", "x_2019.tif x_2020.tif", "x_2020.tif x_2021.tif"],
        ["大阪_2019.tif 大阪_2020.tif", "東京_2019.tif 東京_2020.tif"],
    ],
)
def test_files_pair_by_name_in_whatever_order_they_come(by_name, pairs):
    paths = " ".join(pairs).split()
    assert pairs_in(by_name(paths)) == pairs_in(by_name(paths[::-1])) == [pair.split() for pair in pairs]


@pytest.mark.parametrize(
    "paths",
    [
        "oslo_2019.tif rome_2021.tif",
        "preston.tif poston.tif",
        "before/x_2019.tif before/y_2019.tif",
        "x.tif x.png",
        "spring/x.tif autumn/x.tif",
        "one/x.tif two/x.tif three/x.tif",
    ],
)
def test_other_files_do_not_pair(by_name, paths):
    plan = by_name(paths.split())
    assert (plan.scenes, len(plan.unpaired)) == ([], len(paths.split()))


def test_a_mask_beside_a_pair_is_left_over(by_name):
    assert pairs_in(by_name(["truth/x.png", "after/x.jpg", "before/x.jpg"])) == [
        ["before/x.jpg", "after/x.jpg"]
    ]
    assert pairs_in(by_name(["x.png", "x_after.tif", "x_before.tif"])) == [["x_before.tif", "x_after.tif"]]


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("port_after.tif", "port"),
        ("port_post_2021.tif", "port_2021"),
        ("set/after/test_1.jpg", "test_1"),
        ("oslo/after.tif", "oslo"),
        ("after.tif", "after.tif"),
    ],
)
def test_a_pair_is_named_for_its_after(path, name):
    assert pair_name(path) == name


def test_pairs_are_corrected_by_hand(by_name):
    wrong, right = ["a_2019.tif", "a_2020.tif"], ["a_2019.tif", "b.tif"]
    plan = by_name(
        [*wrong, "b.tif"], corrections=Corrections(parted=[wrong], joined=[right], swapped=[right])
    )
    assert (pairs_in(plan), plan.unpaired[0].path) == ([right], "a_2020.tif")


def test_the_metadata_orders_files_whose_names_do_not(make, tmp_path):
    make("autumn/x.tif", taken="2020-10-01"), make("spring/x.tif", taken="2020-04-01")
    assert pairs_in(plan_paths([tmp_path / "in"], kind="change")[1]) == [["spring/x.tif", "autumn/x.tif"]]


def test_files_of_unlike_names_pair_by_footprint_and_date(make, tmp_path):
    east, west = (
        {"crs": "EPSG:4326", "transform": Affine(1e-5, 0, x, 0, -1e-5, 0)} for x in (179.99998, -180)
    )
    make("c.tif", taken="2019-01-01", **utm()), make("b.tif", taken="2020-01-01", **utm(x=1))
    make("q_20220101.tif", **utm()), make("beside.tif", taken="2021-01-01", **utm(x=4.5))
    make("fiji.tif", taken="2019-01-01", **east), make("taveuni.tif", taken="2018-01-01", **west)
    plan = plan_paths([tmp_path / "in"], kind="change")[1]

    assert pairs_in(plan) == [["b.tif", "q_20220101.tif"], ["c.tif", "b.tif"], ["taveuni.tif", "fiji.tif"]]
    assert [date.path for date in plan.unpaired] == ["in/beside.tif"]


def test_before_and_after_are_as_the_user_says(make, tmp_path):
    for folder in ("2030", "first"):
        make(f"{folder}/north/1.tif"), make(f"{folder}/south/1.tif")
    sides = {"before": [tmp_path / "in/2030"], "after": [tmp_path / "in/first"]}
    plan = plan_paths([], kind="change", **sides)[1]

    assert pairs_in(plan) == [[f"2030/{part}/1.tif", f"first/{part}/1.tif"] for part in ("north", "south")]
    assert [scene.name for scene in plan.scenes] == ["north/1.tif", "south/1.tif"]
    assert pairs_in(plan_paths([], kind="change", before=[make("z.tif")], after=[make("y.tif")])[1]) == [
        ["z.tif", "y.tif"]
    ]


def test_a_before_does_not_sharpen_its_after(make):
    before, after = make("x_pan.tif", bands=1, size=16, **utm()), make("x_ms.tif", **utm(metres=1))
    assert pairs_in(plan_paths([], kind="change", before=[before], after=[after])[1]) == [
        ["x_pan.tif", "x_ms.tif"]
    ]


def test_a_list_names_the_pairs_and_a_bad_row_fails_alone(make, tmp_path):
    make("old/a.tif"), make("x/b.tif"), make("y/b.tif")
    (listed := tmp_path / "in/list.csv").write_text(
        "Pairs\n\nSite;After;Before\nOslo;X\\B.TIF;a\n;b.tif;a.tif\n;y/b.tif;x/b.tif\n;c.tif;a.tif\n"
    )
    plan = plan_paths([], kind="change", pair_list=listed)[1]

    assert (pairs_in(plan), plan.scenes[0].site) == (
        [["old/a.tif", "x/b.tif"], ["x/b.tif", "y/b.tif"]],
        "Oslo",
    )
    assert plan.failures[0].startswith("Line 5 of in/list.csv: b.tif could be in/x/b.tif or in/y/b.tif")
    assert plan.failures[1].startswith("Line 7 of in/list.csv: c.tif is not among")


def maxar(make, day):
    for folder, level, bands, size in (("PAN", "P2AS", 1, 16), ("MUL", "M2AS", 4, 4)):
        for n in (0, 1):
            name = f"05_P001_{folder}/{day}-{level}_R1C{n + 1}-05_P001.TIF"
            part = make(name, bands=bands, size=size, **utm(x=8 * n, metres=8 / size))
        make(f"05_P001_{folder}/{day}-{level}-05_P001-BROWSE.JPG")
        part.with_name(f"{day}-{level}-05_P001.IMD").write_text(
            f"firstLineTime = 20{day[:2]}-03-04T10:20:30Z;"
        )
        part.with_name(f"{day}-{level}-05_P001.TIL").write_text("numTiles = 2;")
    return part


def test_deliveries_are_one_date_each_and_every_file_is_accounted_for(make, tmp_path):
    maxar(make, "19MAR04"), maxar(make, "21MAR04")
    intake, plan = plan_paths([tmp_path / "in"], kind="change")
    (scene,) = plan.scenes

    assert (scene.name, scene.paired_by) == ("21MAR04-M2AS-05_P001", "footprint")
    assert [(len(date.parts), len(date.pan), len(date.sidecars)) for date in scene.dates] == [(2, 2, 2)] * 2
    assert sorted(scene.files + [entry.path for entry in plan.left_out]) == sorted(intake.files)
    assert (plan.failures, ingest(*intake.deliveries(scene), folder=tmp_path).values(1).shape) == (
        [],
        (4, 16, 32),
    )


def test_half_a_delivery_is_not_a_scene(make, tmp_path):
    maxar(make, "19MAR04").write_bytes(b"II*\0")
    plan = plan_paths([tmp_path / "in"], kind="objects")[1]
    assert (plan.scenes, len(plan.failures)) == ([], 1)


def test_what_only_looks_like_a_delivery_stays_apart(make, tmp_path):
    make("chip_r1c1.png"), make("chip_r1c2.png")
    make("2019_pan.tif", bands=1, size=16, **utm()), make("2024_ms.tif", **utm(metres=1))
    assert len(plan_paths([tmp_path / "in"], kind="objects")[1].scenes) == 4
    assert len(plan_paths([make("preview.png")], kind="objects")[1].scenes) == 1


def test_a_crs_is_given_only_to_the_rasters_that_lack_one(make, tmp_path):
    make("own.tif", **utm()), make("photo.tif"), make("world.tif", transform=utm()["transform"])
    intake, plan = plan_paths([tmp_path / "in"], kind="objects", options=ImportOptions(crs="EPSG:32632"))

    assert [intake.request(scene, len).uploads[0].crs for scene in plan.scenes] == [None, None, "EPSG:32632"]
    assert [scene.dates[0].raster.crs for scene in plan.scenes] == ["EPSG:32631", None, "EPSG:32632"]


def test_a_vrt_stands_for_the_files_that_it_gathers(make, tmp_path):
    bands = "".join(
        f'<VRTRasterBand dataType="Byte" band="{n}"><SimpleSource><SourceFilename relativeToVRT="1">'
        f"{make(f'B{n}.tif', bands=1).name}</SourceFilename></SimpleSource></VRTRasterBand>"
        for n in (1, 2, 3)
    )
    (tmp_path / "in/stack.vrt").write_text(
        f'<VRTDataset rasterXSize="8" rasterYSize="8">{bands}</VRTDataset>'
    )
    intake, plan = plan_paths([tmp_path / "in/**/*.*"], kind="objects")

    assert [entry.reason for entry in plan.left_out] == ["It is part of in/stack.vrt."] * 3
    assert np.array_equal(
        ingest(*intake.deliveries(*plan.scenes)).values(), np.tile(speckle(1, 8, 8), (3, 1, 1))
    )
    with pytest.raises(InvalidInputError, match="matches none"):
        plan_paths([tmp_path / "in/*.jp2"], kind="objects")
