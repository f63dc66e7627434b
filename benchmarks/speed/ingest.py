"""Scenes in, from the upload's first byte until their statistics, overviews and tiles are stored.

`rio cogeo create` converts the same file with the same compression and blocks. The scenes are uncompressed,
with a slanting nodata collar. The memory is that of the data worker.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import psutil
import rasterio

from benchmarks.commands import WithoutModels, growths, run
from benchmarks.figures import Figure, faster, growth
from benchmarks.large_scenes import repeated_airfield
from benchmarks.measuring import Usage, watched
from benchmarks.peers import programs_of
from tilewise.client import Client
from tilewise.imagery.schemas import SceneIn

COGEO = (
    "cogeo create -q -p zstd --co ZSTD_LEVEL=1 --co PREDICTOR=2 --blocksize 256 --overview-resampling average"
)
SIDES = (5000, 16_000)


def ingested(server: WithoutModels, *dates: Path) -> Usage:
    project = server.admin.new_project("change" if dates[1:] else "objects", total=0)
    client = Client(server.url, server.admin.token).project(project.id)
    with watched(server.processes["data"]) as usage:
        scene = client.scenes.add(SceneIn(uploads=[client.upload(date) for date in dates]))
        job = client.jobs.finished(scene.job_id)
    assert job.state == "succeeded", job.error
    with rasterio.open(dates[-1]) as file:
        assert project.get(f"/scenes/{scene.id}")["width"] == file.width
    return usage


def converted(scene: Path) -> Usage:
    peer = psutil.Popen(
        [programs_of("libraries") / "rio", *COGEO.split(), scene, scene.with_name("cog.tif")],
        stderr=subprocess.PIPE,
    )
    with watched(peer) as usage:
        _, said = peer.communicate()
    assert peer.returncode == 0, said
    return usage


def folder_of(server: WithoutModels, folder: Path, count: int) -> dict[str, Usage]:
    folder.mkdir()
    for number in range(count):
        repeated_airfield(folder / f"{number}.tif", 500, east=1000 * number)
    project = server.admin.new_project("objects", total=0)
    usage, printed = run(server, "import", project.id, folder, beside=server.processes["data"])
    assert f"{count} added" in printed, printed
    return {"`tilewise import` of a folder of 200 scenes of 500 px": usage}


def measure(folder: Path) -> Iterator[Figure]:
    with WithoutModels(folder) as server:
        ingested(server, repeated_airfield(folder / "first.tif", 500))  # so that the worker has started
        yield from growths(folder_of(server, folder / "usual", 20), folder_of(server, folder / "large", 200))
        for side, dtype in [*((side, "uint8") for side in SIDES), (10_000, "uint16")]:
            scene = repeated_airfield(folder / "scene.tif", side, dtype=dtype)
            ours, theirs = ingested(server, scene), converted(scene)
            peer = {
                "peer": f"`rio cogeo create`, {theirs.peak / 1e6:,.0f} MB",
                "peer_seconds": theirs.seconds,
            }
            yield faster(f"a scene of {side:,} px, {dtype}", ours.seconds, **peer, times=1, peak=ours.peak)
        usual, large = (
            ingested(
                server,
                repeated_airfield(folder / "before.tif", side // 2, metres=1),
                repeated_airfield(folder / "after.tif", side),
            )
            for side in (2000, 6400)
        )
        what = "a pair of 6,400 px, one date at half the resolution"
        yield growth(what, usual=usual.seconds, large=large.seconds, peak=large.peak)
