"""A folder and a bucket keep the same promises."""

import os
import time
from datetime import timedelta

import pytest

from tests.support.waiting import eventually
from tilewise.bucket import IN_USE_SECONDS, BucketStore
from tilewise.files import FileStore
from tilewise.jobs import results
from tilewise.operations.pruning import prune_leftovers


def bucket(tmp_path, host, cache_bytes=2**30):
    return BucketStore(f"s3://tilewise/{tmp_path.name}", cache=tmp_path / host, cache_bytes=cache_bytes)


@pytest.fixture(params=["folder", "bucket"])
def hosts(request, tmp_path):
    """Two processes' views of one store."""
    if request.param == "folder":
        return FileStore(tmp_path), FileStore(tmp_path)
    request.getfixturevalue("s3")
    return bucket(tmp_path, "one"), bucket(tmp_path, "other")


def put(files, key, content=b"x"):
    with files.writing(key) as partial:
        partial.write_bytes(content)


def test_a_file_appears_everywhere_whole_or_not_at_all(hosts):
    one, other = hosts
    large = bytes(range(256)) * 80_000  # sent in several parts
    put(one, "a/large.tif", large)
    with pytest.raises(TypeError):
        put(one, "a/broken.tif", None)

    assert other.path("a/large.tif").read_bytes() == large
    assert (other.exists("a/broken.tif"), other.path("a/broken.tif").exists()) == (False, False)


def test_folders_are_listed_and_deleted_without_their_namesakes(hosts):
    one, other = hosts
    for key in ("scans/a/1", "scans/a/deep/2", "scans/ab/3", "results/4"):
        put(one, key)
    assert sorted(other.folders_in("scans")) == ["scans/a", "scans/ab"]

    other.delete_folder("scans/a")
    other.delete_older("results", than=timedelta(hours=1))
    assert [file.key for folder in ("scans", "results") for file in one.under(folder)] == [
        "scans/ab/3",
        "results/4",
    ]
    other.delete_older("results", than=timedelta(seconds=-5))
    assert not one.exists("results/4")


def test_a_full_cache_drops_what_was_used_longest_ago_and_fetches_it_again(s3, tmp_path):
    files = bucket(tmp_path, "host", cache_bytes=25)
    for key in "abc":
        put(files, key, key.encode() * 10)
    files.path("a")
    files.trim()
    assert all((files.root / key).exists() for key in "abc")

    files.trim(in_use_seconds=0)
    assert [(files.root / key).exists() for key in "abc"] == [True, False, True]
    assert files.path("b").read_bytes() == b"b" * 10


def test_a_full_cache_keeps_what_a_long_job_has_made_and_has_yet_to_read(s3, tmp_path, monkeypatch):
    monkeypatch.setattr("tilewise.bucket.RENEW_SECONDS", 0.01)
    files, hours_ago = bucket(tmp_path, "host", cache_bytes=0), time.time() - 2 * IN_USE_SECONDS
    for key in ("needed", "idle"):
        put(files, key)
    with files.holding(), files.scratch() as scratch, files.writing("export") as partial:
        kept = [files.path("needed"), scratch / "first scene", partial]
        for path in (*kept, files.root / "idle"):
            path.touch()
            os.utime(path, (hours_ago, hours_ago))
        eventually(lambda: kept[0].stat().st_atime > hours_ago + 1)
        bucket(tmp_path, "host", cache_bytes=0).trim()

        assert [path.exists() for path in (*kept, files.root / "idle")] == [True, True, True, False]


def test_results_are_kept_for_a_week(tmp_path):
    files, keys = FileStore(tmp_path), {days: results.fresh_key() for days in (6, 8)}
    for days, key in keys.items():
        with files.writing(key) as partial:
            partial.write_text("result")
        os.utime(files.path(key), (time.time() - days * 86400,) * 2)
    prune_leftovers(files)
    assert [file.key for file in files.under(results.FOLDER)] == [keys[6]]
