"""No path or URL in a request or a file makes the server read, write or call it."""

import json
import pickle
import socket
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, urlsplit

import httpx
import numpy as np
import pyogrio
import pytest
from rasterio.crs import CRS
from shapely.geometry import shape

from tests.raster.samples import speckle, utm, write
from tests.security import bombs
from tests.security.bait import Bait
from tests.security.sending import zipped
from tests.support.imagery import raster

TRIANGLE = {"type": "Polygon", "coordinates": [[[3, 0], [3.0001, 0], [3, -0.0001], [3, 0]]]}
WORLD_FILE = "0.001 0 0 -0.001 3 1"


@pytest.fixture
def bait(tmp_path):
    (tmp_path / "private").mkdir()
    raster(tmp_path / "private", "canary.tif", seed=1, **utm())
    with closing(Bait(tmp_path / "private")) as laid:
        yield laid
        assert laid.taken() == set()


@pytest.fixture
def canary(bait):
    return bait.folder / "canary.tif"


@pytest.fixture
def addresses(bait, canary):
    """The ways that Python, GDAL or PROJ would be told of them."""
    url = f"{bait.url}/canary.tif"
    return [str(canary), f"{'../' * 12}{canary}", canary.as_uri(), url, f"/vsicurl/{url}"]


def systems_naming(address):
    """Each CRS in which PROJ would find the name of a file to open."""

    def wkt(in_datum="", at_end=""):
        datum = f'DATUM["b",SPHEROID["c",6378000,298]{in_datum}]'
        return f'GEOGCS["a",{datum},PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]{at_end}]'

    shifted = wkt(in_datum=',EXTENSION["PROJ4_GRIDS","@grid"]')
    grids = (address, f"@null,{address}", f"@null ,{address}")
    strings = [*(f"+proj=longlat +ellps=clrk66 +nadgrids={named}" for named in grids), f"+init={address}:1"]
    return [
        address,
        shifted.replace("@grid", address),
        CRS.from_wkt(shifted).to_wkt(version="WKT2_2019").replace("@grid", address),
        *strings,
        *(wkt(at_end=f',EXTENSION["PROJ4","{string}"]') for string in strings),
    ]


def test_the_bait_shows_when_it_is_taken(bait, canary):
    canary.read_bytes()
    assert bait.taken() == {"file"}
    with socket.create_connection(("127.0.0.1", urlsplit(bait.url).port)) as caller:
        caller.recv(1)
    assert bait.taken() == {"listener"}


def test_a_files_name_is_not_where_it_is_read_or_written(send, addresses):
    for address in addresses:
        assert "1 tiles" in send.scene({address: bombs.png(64 - addresses.index(address))})
        (empty,) = send.uploads({"empty.tif": b""})
        assert "is empty" in send.post("/plan", {"files": [{"upload": empty, "path": address}]})


def test_a_list_of_pairs_names_only_uploads(send, addresses):
    rows = "before,after\n" + "".join(f"{address},{address}\n" for address in addresses)
    pairs = type(send)(send.site, send.site.admin.new_project("change"))
    (listed,) = pairs.uploads({"pairs.csv": rows})
    plan = pairs.post("/plan", {"files": [{"upload": listed, "path": "pairs.csv"}]})
    assert plan.count("is not among the rasters") == len(addresses)


def test_an_archives_names_are_not_where_it_is_unpacked(send, addresses, bait):
    members = {address.replace(".tif", ".geojson"): json.dumps(TRIANGLE) for address in addresses}
    assert '"name":"canary"' in send.areas({"areas.zip": zipped(members)})
    assert "'formats': ['GeoJSON']" in send.labels({"labels.zip": zipped(members)}, dry_run=True)


@pytest.mark.parametrize(
    "pointer",
    [
        '<VRTDataset rasterXSize="128" rasterYSize="128"><VRTRasterBand band="1"><SimpleSource>'
        "<SourceFilename>{}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>",
        "<GDALTileIndexDataset><IndexDataset>{}</IndexDataset></GDALTileIndexDataset>",
        "<GDAL_WMTS><GetCapabilitiesUrl>{}</GetCapabilitiesUrl></GDAL_WMTS>",
        '<OGRVRTDataSource><OGRVRTLayer name="layer"><SrcDataSource>{}</SrcDataSource></OGRVRTLayer>'
        "</OGRVRTDataSource>",
    ],
    ids=["VRT", "tile index", "WMTS", "vector VRT"],
)
def test_a_file_that_only_points_at_others_is_refused_under_any_name(send, addresses, pointer):
    for text in map(pointer.format, (addresses[0], *addresses[-2:])):
        told = [
            send.scene({"a.tif": text}),
            send.scene({"a.png": bombs.png(128), "a.png.msk": text}),
            send.labels({"field.png": text}),
            send.areas({"a.gpkg": text}),
            send.areas(dict.fromkeys(["a.shp", "a.shx", "a.dbf"], text)),
        ]
        assert [answer for answer in told if "is a VRT" not in answer and "is not a" not in answer] == []


def test_a_tiffs_tag_is_not_followed_to_its_overviews(send, addresses, tmp_path):
    for address in addresses:
        tags = {"ns": "OVERVIEWS", "OVERVIEW_FILE": address}
        source = write(tmp_path, speckle(), prepare=lambda tiff, tags=tags: tiff.update_tags(**tags))
        assert "points at another file" in send.scene({"a.tif": source.path.read_bytes()})


def test_an_xml_sidecars_entities_are_not_fetched(send, addresses):
    for address in addresses:
        xml = f'<!DOCTYPE a [<!ENTITY b SYSTEM "{address}">]><PAMDataset><SRS>&b;</SRS></PAMDataset>'
        assert "cannot be read" in send.scene({"a.png": bombs.png(64), "a.png.aux.xml": xml})


@pytest.mark.parametrize("place", [0, 3], ids=["path", "URL"])
def test_a_rasters_crs_names_no_file(send, addresses, bait, place):
    placed = {"a.png": bombs.png(64), "a.pgw": WORLD_FILE}
    for crs in systems_naming(addresses[place]):
        told = [
            send.scene(placed, crs=crs),
            send.scene(placed | {"a.prj": crs}),
            send.scene(placed | {"a.png.aux.xml": f"<PAMDataset><SRS>{crs}</SRS></PAMDataset>"}),
        ]
        assert bait.taken() == set(), crs
        assert all("CRS" in answer for answer in told), crs


@pytest.mark.parametrize("place", [0, 3], ids=["path", "URL"])
def test_a_crs_inside_a_geotiff_names_no_file(send, addresses, bait, tmp_path, place):
    """ArcGIS stores whole WKT in a citation, and GDAL reads it from there."""
    for crs in systems_naming(addresses[place]):
        send.scene({"a.tif": bombs.cited_tiff(crs)})
        assert bait.taken() == set(), crs


@pytest.mark.parametrize("place", [0, 3], ids=["path", "URL"])
def test_the_crs_of_features_names_no_file(send, addresses, bait, place):
    for crs in systems_naming(addresses[place]):
        told = [
            send.areas({"a.geojson": json.dumps(TRIANGLE | {"crs": {"properties": {"name": crs}}})}),
            send.labels({"a.geojson": json.dumps(TRIANGLE)}, crs=crs),
        ]
        assert bait.taken() == set(), crs
        assert all("points at another file" in answer or "is not known" in answer for answer in told), crs


@pytest.mark.parametrize("place", [0, 3], ids=["path", "URL"])
def test_the_crs_of_a_geopackage_names_no_file(send, addresses, bait, tmp_path, place):
    package, shapes = tmp_path / "a.gpkg", np.array([shape(TRIANGLE).wkb], dtype=object)
    pyogrio.raw.write(package, shapes, [], [], geometry_type="Polygon", crs="EPSG:4326")
    for crs in systems_naming(addresses[place]):
        with closing(sqlite3.connect(package)) as db, db:
            db.execute("UPDATE gpkg_spatial_ref_sys SET organization = 'NONE', definition = ?", [crs])
        send.areas({"a.gpkg": package.read_bytes()})
        assert bait.taken() == set(), crs


def test_the_images_that_label_files_name_are_not_fetched(send, addresses):
    for address in addresses:
        image = {"id": 1, "file_name": address, "coco_url": address, "width": 128, "height": 128}
        task = {"data": {"image": address}, "annotations": [{"result": []}]}
        for files in (
            {"coco.json": json.dumps({"images": [image], "annotations": [], "categories": []})},
            {"tasks.json": json.dumps([task])},
            {
                "data.yaml": f"path: {address}\ntrain: {address}\nnames: [aircraft]",
                "canary.txt": "0 .5 .5 .1 .1",
            },
        ):
            assert "Nothing was imported" in send.labels(files)


def test_a_yaml_tag_runs_nothing(send, canary):
    names = f"names: [aircraft]\ndownload: !!python/object/apply:os.remove ['{canary}']"
    assert "Scenes matched: 1" in send.labels({"data.yaml": names, "field.txt": "0 .5 .5 .1 .1"})


def test_a_pickle_offered_as_a_model_is_never_loaded(send, canary):
    class Trap:
        def __reduce__(self):
            return Path.unlink, (canary,)

    trap = pickle.dumps(Trap())
    for files in (
        {"model.pt": trap},
        {"model.safetensors": trap},
        {"model.pt": zipped({"model/data.pkl": trap})},
        {"model.zip": zipped({"model.json": trap, "model.safetensors": trap})},
    ):
        assert "Give the zip or the folder" in send.model(files)


def test_a_folder_to_import_is_within_those_allowed(send, bait):
    (link := send.site.inbox / bait.folder.parent.name).symlink_to(bait.folder)
    for path in (bait.folder, f"{'../' * 12}{bait.folder}", link.name, send.site.settings["data"]):
        assert "outside the server's import folders" in send.post("/folders", {"path": str(path)})


def test_the_pages_address_leads_to_no_other_file(capped_site, canary):
    climb = f"{'../' * 12}{canary}"
    for target in (
        f"/{climb}",
        f"/assets/{climb}",
        f"/assets/{quote(climb, safe='')}",
        f"/{canary}",
        "/a%00",
    ):
        answer = httpx.Client(verify=False).get(capped_site.url, extensions={"target": target.encode()})
        assert answer.status_code == 404, target
