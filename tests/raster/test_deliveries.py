"""Sidecars, parts, pansharpening and chosen bands."""

from datetime import UTC, datetime

import numpy as np
import pytest
import rasterio
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st

from tests.raster.samples import gcps, ingest, rpcs, speckle, utm, write
from tests.support.imagery import raster
from tilewise.errors import InvalidInputError
from tilewise.intake.local import one_date
from tilewise.raster.delivery import Delivery, open_date
from tilewise.raster.inspection import inspect_raster
from tilewise.raster.source import Source

TURNED = utm() | {"transform": utm()["transform"] @ Affine.rotation(20)}
WORLD = "0.5\n0\n0\n-0.5\n500000.25\n-0.25\n"


def picture(folder, **sidecars):
    for suffix, text in sidecars.items():
        (folder / f"port.{suffix.replace('_', '.')}").write_text(text, encoding="utf-8")
    return raster(folder, "port.png", driver="PNG")


@pytest.mark.parametrize(
    ("name", "placement", "options"),
    [
        ("a.png", TURNED, {"driver": "PNG"}),
        ("a.png", gcps(), {"driver": "PNG"}),
        ("a.png", rpcs(), {"driver": "PNG"}),
        ("a.tif", rpcs(), {"profile": "baseline", "rpb": "yes"}),
        ("a.tif", rpcs(), {"profile": "baseline", "rpb": "no", "rpctxt": "yes"}),
        ("a.tif", TURNED, {"profile": "baseline", "tfw": "yes"}),
    ],
)
def test_the_sidecars_that_gdal_writes_place_a_raster_as_its_own_tags_would(
    tmp_path, name, placement, options
):
    layout = {"driver": "GTiff", "count": 3, "height": 60, "width": 80, "dtype": "uint8"}
    with rasterio.open(tmp_path / name, "w", **layout | options | placement) as dataset:
        dataset.write(speckle())
    if name == "a.tif":
        (tmp_path / "a.tif.aux.xml").unlink(missing_ok=True)
    alone, own = Source(tmp_path / name, name), write(tmp_path, speckle(), **placement)

    assert not inspect_raster(alone).georeferenced
    stored = ingest(one_date(alone.path, crs="32631"))
    assert np.allclose(stored.description.lonlat, ingest(own).description.lonlat, rtol=0, atol=1e-7)


@pytest.mark.parametrize(
    "text",
    [
        WORLD,
        WORLD.replace(".", ","),
        "\ufeff\n" + WORLD.replace("\n", " \r\n\r\n"),
        WORLD.replace("0.5", "5E-1"),
    ],
)
def test_a_world_file_is_read_however_it_is_spelled(tmp_path, text):
    path = picture(tmp_path, PGW=text, prj=rasterio.CRS.from_epsg(32631).to_wkt(version="WKT1_ESRI"))
    assert (
        inspect_raster(one_date(path)).footprint
        == inspect_raster(write(tmp_path, speckle(3, 128, 128), **utm())).footprint
    )


@pytest.mark.parametrize(
    ("sidecars", "crs", "cause"),
    [
        ({"pgw": WORLD[:12]}, None, "port.pgw cannot be read: it has 4 numbers"),
        ({"pgw": WORLD.replace("500000", "500,000")}, None, "'500,000.25' is not a number"),
        ({"pgw": "0\n" * 6}, None, "no size"),
        ({"pgw": WORLD.replace("-0.25", "5e6")}, "EPSG:4326", "nowhere on Earth"),
        ({"pgw": WORLD}, "EPSG:1", "is not known"),
        ({"rpb": "lineOffset = 1;"}, None, "lack all or part of"),
        ({"png_aux_xml": "<PAMDataset>"}, None, "port.png.aux.xml cannot be read"),
        ({"rpb": "<!DOCTYPE a><a/>"}, None, "declares a document type"),
    ],
)
def test_a_bad_sidecar_is_refused_with_its_cause(tmp_path, sidecars, crs, cause):
    with pytest.raises(InvalidInputError, match=cause):
        one_date(picture(tmp_path, **sidecars), crs=crs)


def test_no_file_that_a_sidecar_names_is_read(tmp_path):
    named = tmp_path / "elsewhere.wkt"
    named.write_text(rasterio.CRS.from_epsg(32631).to_wkt())
    with pytest.raises(InvalidInputError, match="is not known"):
        one_date(picture(tmp_path, pgw=WORLD, png_aux_xml=f"<PAMDataset><SRS>{named}</SRS></PAMDataset>"))
    (tmp_path / "port.png.aux.xml").unlink()
    with pytest.raises(InvalidInputError, match=r"port\.png\.msk is a VRT"):
        one_date(picture(tmp_path, png_msk='<VRTDataset rasterXSize="128" rasterYSize="128"/>'))


def test_an_external_mask_is_nodata(tmp_path):
    path, valid = raster(tmp_path, "port.tif"), np.tri(128, dtype=bool)
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK="NO"), rasterio.open(path, "r+") as dataset:
        dataset.write_mask(valid)
    assert np.array_equal(ingest(one_date(path)).valid(), valid)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "port.IMD",
            "generationTime = 2024-01-01T00:00:00Z;\n\tfirstLineTime = 2021-03-04T10:20:30.000000Z;",
        ),
        ("port.XML", "<isd><IMAGE><FIRSTLINETIME>2021-03-04T10:20:30.000000Z</FIRSTLINETIME></IMAGE></isd>"),
        ("port_metadata.xml", "<ps:acquisitionDateTime>2021-03-04T11:20:30+01:00</ps:acquisitionDateTime>"),
        ("DIM_port.XML", "<IMAGING_DATE>2021-03-04</IMAGING_DATE><IMAGING_TIME>10:20:30.0Z</IMAGING_TIME>"),
    ],
)
def test_vendors_metadata_gives_the_time(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert inspect_raster(one_date(picture(tmp_path))).acquired == datetime(
        2021, 3, 4, 10, 20, 30, tzinfo=UTC
    )


def cut(folder, values, row, column, placed):
    spans = [(0, row), (row, values.shape[1])], [(0, column), (column, values.shape[2])]
    return [
        write(folder, values[:, top:bottom, left:right], f"a_R{r}C{c}.tif", **placed(left, top))
        for r, (top, bottom) in enumerate(spans[0], 1)
        for c, (left, right) in enumerate(spans[1], 1)
    ]


def in_utm(left, top):
    return utm(x=left / 2, y=top / 2)


@given(st.integers(1, 299), st.integers(1, 19), st.permutations(range(4)), st.booleans())
def test_parts_make_the_whole_again(tmp_path_factory, row, column, order, rectified):
    values = speckle(1, 300, 20)
    parts = cut(tmp_path_factory.mktemp("parts"), values, row, column, in_utm if rectified else lambda *_: {})
    with open_date(Delivery(tuple(parts[index] for index in order))) as whole:
        assert np.array_equal(np.hstack([strip.values for strip in whole.strips()]), values)


def airbus_rpcs(folder, name, model):
    stated = rpcs()["rpcs"].to_gdal()
    terms = "".join(
        f"<{key}_{n}>{term}</{key}_{n}>"
        for key in stated
        if key.endswith("COEFF")
        for n, term in enumerate(stated[key].split(), 1)
    )
    limits = "".join(f"<{key}>{stated[key]}</{key}>" for key in stated if key.endswith(("OFF", "SCALE")))
    profile = "PHR_SENSOR" if model == "Inverse_Model" else "PNEO_SENSOR"
    (folder / f"RPC_{name}.XML").write_text(
        f"<Dimap_Document><Metadata_Identification><METADATA_PROFILE>{profile}</METADATA_PROFILE>"
        f"</Metadata_Identification><Rational_Function_Model><Global_RFM>"
        f"<Direct_Model>{terms.replace('>1<', '>7<')}"
        f"</Direct_Model><{model}>{terms}</{model}><RFM_Validity>{limits}</RFM_Validity></Global_RFM>"
        "</Rational_Function_Model></Dimap_Document>"
    )


@pytest.mark.parametrize(
    ("satellite", "model"), [("PHR1A", "Inverse_Model"), ("PNEO4", "GroundtoImage_Values")]
)
def test_airbus_rpcs_place_a_raster_as_gdal_reads_them(tmp_path, satellite, model):
    airbus_rpcs(tmp_path, name := f"{satellite}_P_SEN_1", model)
    path = raster(tmp_path, f"IMG_{name}_R1C1.TIF")
    with rasterio.open(path) as dataset:
        by_gdal = write(tmp_path, dataset.read(), rpcs=dataset.rpcs)

    assert inspect_raster(by_gdal).georeferenced
    assert inspect_raster(one_date(path)).footprint == inspect_raster(by_gdal).footprint


def test_a_later_part_alone_is_not_placed_by_the_rpcs_of_the_whole(tmp_path):
    airbus_rpcs(tmp_path, "PHR1A", "Inverse_Model")
    with pytest.raises(InvalidInputError, match="Import it with the other parts"):
        one_date(raster(tmp_path, "IMG_PHR1A_R2C1.TIF"))


def test_a_missing_part_is_nodata_and_the_rest_keep_their_place(tmp_path):
    stored = ingest(Delivery(tuple(cut(tmp_path, speckle(), 20, 30, in_utm)[1:])))

    assert stored.description.georeferencing.transform == pytest.approx(utm()["transform"][:6])
    assert (stored.valid()[:20, :30].any(), stored.valid().sum()) == (False, 60 * 80 - 20 * 30)


@pytest.mark.parametrize(
    ("bands", "placement", "cause"),
    [(4, utm(x=40), "bands differ"), (3, utm(x=40.2), "not on one grid"), (3, utm(), "same place")],
)
def test_parts_that_do_not_fit_are_refused(tmp_path, bands, placement, cause):
    parts = (
        write(tmp_path, speckle(), "a_R1C1.tif", **utm()),
        write(tmp_path, speckle(bands), "a_R1C2.tif", **placement),
    )
    with pytest.raises(InvalidInputError, match=cause):
        inspect_raster(Delivery(parts))


def test_sharpening_takes_detail_from_pan_and_hue_from_colour(tmp_path):
    pan, hue = speckle(1, 300, 80, high=2000, dtype="uint16"), np.reshape([100, 200, 300, 400], (4, 1, 1))
    colour = np.broadcast_to(hue, (4, 75, 20)).astype("uint16")
    colour[:, :, :5] = 0
    delivery = Delivery(
        (write(tmp_path, colour, nodata=0, **utm(metres=2)),), pan=tuple(cut(tmp_path, pan, 100, 30, in_utm))
    )
    stored = ingest(delivery)

    assert np.abs(stored.values() - pan * hue / 250)[:, :, 20:].max() <= 1
    assert stored.valid().sum(axis=1).tolist() == [60] * 300


def test_chosen_bands_outrank_the_files_own(tmp_path):
    values = speckle(4)
    values[3, :10] = 0
    source = write(tmp_path, values, photometric="rgb", alpha="yes")

    assert np.array_equal(ingest(Delivery((source,), bands=(4, 1, 2))).rgb()[0], values[[3, 0, 1]])
    assert ingest(Delivery((source,), bands=(2,))).description.dates[0].rgb_bands == (2, 2, 2)
    with pytest.raises(InvalidInputError, match="has bands 1 to 4"):
        inspect_raster(Delivery((source,), bands=(5, 3, 2)))
