import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio

from tests.raster.samples import ingest, speckle, utm, write
from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.raster.ingest import check_raster
from tilewise.raster.inspection import inspect_raster
from tilewise.raster.source import Source


def refusal(source):
    """The one message of both ingest and check, which leave nothing behind."""
    folder = source.path.parent
    files = set(folder.iterdir())
    with pytest.raises(InvalidInputError) as by_ingest:
        ingest(source)
    with pytest.raises(InvalidInputError) as by_check:
        check_raster(source, tile_size=32)
    message = str(by_ingest.value)
    assert message == str(by_check.value)
    assert source.name in message
    assert source.path.name not in message
    assert set(folder.iterdir()) == files
    return message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"name,count\n", "not a raster"),
        (b"ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n7\n", "not a raster"),
        (b'<VRTDataset rasterXSize="9" rasterYSize="9"><VRTRasterBand band="1"/></VRTDataset>', "is a VRT"),
    ],
)
def test_only_allowed_formats_are_opened(tmp_path, content, cause):
    source = Source(tmp_path / "stored-key", "harbour.tif")
    source.path.write_bytes(content)
    assert cause in refusal(source)
    with pytest.raises(InvalidInputError, match=cause):
        inspect_raster(source)


def test_a_virtual_path_is_not_opened(tmp_path):
    with rasterio.MemoryFile(write(tmp_path, speckle()).path.read_bytes()) as memory:
        source = Source(Path(memory.name), "harbour.tif")
        with pytest.raises(InvalidInputError, match="not a file"):
            inspect_raster(source)


def test_sidecars_are_ignored(tmp_path):
    source = write(tmp_path, speckle(), driver="PNG", **utm())
    assert source.path.with_suffix(".aux.xml").exists()
    assert not inspect_raster(source).georeferenced


def test_a_file_that_points_at_another_is_refused(tmp_path):
    other = write(tmp_path, speckle())
    source = write(
        tmp_path, speckle(), prepare=lambda tif: tif.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=other.path)
    )
    assert "points at another file" in refusal(source)


@pytest.mark.parametrize("kept", [0.0002, 0.5, 0.97])
@pytest.mark.parametrize(
    ("driver", "options"),
    [
        ("GTiff", {}),
        ("GTiff", {"compress": "deflate", "tiled": True}),
        ("GTiff", {"compress": "jpeg"}),
        ("COG", {}),
        ("PNG", {}),
        ("JPEG", {}),
        ("JPEG", {"progressive": True}),
        ("JP2OpenJPEG", {"codec": "jp2"}),
        ("NITF", {}),
        ("WEBP", {}),
    ],
)
@pytest.mark.parametrize("height", [200, 300])
def test_a_truncated_file_fails_with_its_cause(tmp_path, driver, options, kept, height):
    source = write(tmp_path, speckle(3, height, 200), driver=driver, **options)
    content = source.path.read_bytes()
    source.path.write_bytes(content[: max(int(len(content) * kept), 16)])
    assert "truncated" in refusal(source)


@pytest.mark.parametrize(("fill", "profile"), [(7, {"nodata": 7}), (np.nan, {}), (0, utm())])
def test_all_nodata_fails_with_its_cause(tmp_path, fill, profile):
    source = write(tmp_path, np.full((3, 40, 40), fill, dtype="float32"), **profile)
    assert "every pixel is nodata" in refusal(source)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"width": 250_001}, "250,001 × 16 pixels"),
        ({"width": 110_000, "height": 110_000}, "in all"),
        ({"count": 65}, "65 bands"),
        ({"width": 200_000, "count": 8, "dtype": "float32"}, "One row"),
        ({"blockxsize": 16384, "blockysize": 16384, "count": 5}, "blocks of 16,384"),
    ],
)
def test_limits_are_applied_to_the_header(tmp_path, header, cause):
    usual = {"width": 16, "height": 16, "count": 1, "dtype": "uint8", "blockxsize": 512, "blockysize": 512}
    rasterio.open(tmp_path / "key", "w", driver="GTiff", tiled=True, sparse_ok=True, **usual | header).close()
    with pytest.raises(TooLargeError, match=cause):
        inspect_raster(Source(tmp_path / "key", "vast.tif"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_disk_that_fills_at_any_point_fails_the_ingest(tmp_path):
    source = write(tmp_path, speckle(3, 600, 600))
    size = ingest(source).paths[0].stat().st_size
    script = f"""
import resource
from pathlib import Path
from tests.raster.samples import Source, ingest
for share in (0.3, 0.7, 0.9, 0.999):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int({size} * share), resource.RLIM_INFINITY))
    try:
        ingest(Source(Path({str(source.path)!r}), "scene.tif"))
    except OSError:
        print("failed")
"""
    root = Path(__file__).parents[2]
    result = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert result.stdout.split() == ["failed"] * 4, result.stderr
    assert len(list(tmp_path.iterdir())) == 2
