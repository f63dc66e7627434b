"""Scans with the default objects network. The first rows are on one core, beside baal with the same layers
and weights. The scan job runs in `tilewise serve`, from GeoTIFF to stored scores, beside the bare network
on every core.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from benchmarks import peers
from benchmarks.awaiting import moment, next_job, now
from benchmarks.figures import Figure, faster, megabytes
from benchmarks.host_tiles import OBJECT_SIDES, TILE, ignore, labelled_squares, noise_scenes
from benchmarks.large_scenes import repeated_airfield
from benchmarks.measuring import Usage, median_seconds, watched
from tests.support.api import ProjectApi, drawing
from tests.support.deployments import Embedded
from tilewise_worker.learning.devices import fast_dtype
from tilewise_worker.learning.feeding import on_every_core
from tilewise_worker.learning.learners import make_learner
from tilewise_worker.learning.objects.scanning import CPU_BATCH_PIXELS
from tilewise_worker.learning.objects.unet import Encoder, OutliningUNet

CPU = torch.device("cpu")
SIDE = 8192
LEAST_SHARE = 0.85
FLAT = 1.1


def measure(folder: Path) -> Iterator[Figure]:
    yield from _beside_baal(folder)
    with Embedded(folder, device="cpu") as server:
        for shrink, scenes in ((1, 4), (2, 10)):
            project = _pool(server, scenes=scenes, tile_size=TILE)
            yield _job_figure(server, project, tile_size=TILE, shrink=shrink)[0]
        small, large = (_pool(server, scenes=scenes, tile_size=128) for scenes in (1, 10))
        (_, usual), (figure, tenfold) = (
            _job_figure(server, project, tile_size=128, shrink=2) for project in (small, large)
        )
        yield figure
        growth = tenfold.peak / usual.peak
        beside = f"at 1/10 the size: {megabytes(usual.peak)}"
        yield Figure("its memory", megabytes(tenfold.peak), beside, growth, target="flat", met=growth <= FLAT)


def _beside_baal(folder: Path) -> Iterator[Figure]:
    learner, scenes = make_learner("objects", classes=1, device="cpu"), noise_scenes(40)
    checkpoint = learner.train([labelled_squares(scenes[0], shrink=1)], parent=None, seed=0, progress=ignore)
    assert checkpoint is not None
    (folder / "weights.safetensors").write_bytes(checkpoint.weights)
    np.save(folder / "tiles.npy", [scenes[0].imagery.read(*window)[0] for window in scenes[0].windows[:10]])
    peers.run_program("baal_scan", folder)
    theirs, cores = np.load(folder / "baal.npz"), torch.get_num_threads()

    torch.set_num_threads(1)
    (ours,) = learner.scan(checkpoint, scenes, progress=ignore)
    seconds = median_seconds(lambda: list(learner.scan(checkpoint, scenes, progress=ignore)), 3) / len(
        ours.response
    )
    torch.set_num_threads(cores)
    # Their dropout masks are not ours, so the means agree only roughly.
    assert 0.5 < ours.response[:10].mean() / theirs["response"].mean() < 2
    what, times = "scan a 512 px tile", 15 if fast_dtype(CPU) == torch.bfloat16 else 7
    yield faster(what, seconds, peer="baal with caching", peer_seconds=float(theirs["caching"]), times=times)
    yield faster(what, seconds, peer="baal", peer_seconds=float(theirs["plain"]), times=None)


def _pool(server: Embedded, *, scenes: int, tile_size: int) -> ProjectApi:
    """`random` scans nothing before it ranks, which leaves the whole pool to the scan job."""
    project = server.admin.new_project("objects", tile_size=tile_size, total=0, strategy="random")
    for number in range(scenes):
        project.add_scene(
            repeated_airfield(server.folder / "airfield.tif", SIDE, east=number * SIDE), name=f"{number}"
        )
    project.settled(1800)
    return project


def _job_figure(
    server: Embedded, project: ProjectApi, *, tile_size: int, shrink: int
) -> tuple[Figure, Usage]:
    side = OBJECT_SIDES[shrink]
    for tile in project.get("/tiles", limit=16)["items"][8:]:
        project.label(
            tile, "outlined", edits=[drawing(tile["x"], tile["y"], tile["x"] + side, tile["y"] + side)]
        )
    project.post("/trainings")
    tiles = project.settled(1800)["tiles"]["pool"]
    server.kill_worker("model")  # so that its memory is not that of training
    start = now()
    project.set_budget(9, 1)
    next_job(project, "rank", since=start)
    with watched(*server.workers("model")) as usage:
        job = next_job(project, "scan", since=start)
    assert job["result"]["summary"] == "The pool is scanned."
    project.settled()

    rate = tiles / (moment(job, "finished_at") - moment(job, "started_at")).total_seconds()
    bare = _bare_rate(tile_size // shrink)
    return Figure(
        f"the scan job: {tiles:,} tiles of {tile_size} px, at scale 1/{shrink}",
        f"{rate:,.0f} a second",
        f"the bare network: {bare:,.0f} a second",
        rate / bare,
        usage.peak,
        f"≥ {LEAST_SHARE}×",
        rate / bare >= LEAST_SHARE,
    ), usage


def _bare_rate(side: int) -> float:
    """Features alone, of tiles that are already at the working scale."""
    network, batch = OutliningUNet(Encoder().pretrain(None), 1), max(CPU_BATCH_PIXELS // side**2, 1)
    network.freeze(CPU)
    batches = list(torch.randint(256, (2**24 // (batch * side**2), batch, 3, side, side), dtype=torch.uint8))

    def run() -> None:
        for _ in on_every_core(network.features, batches):
            pass

    return batch * len(batches) / median_seconds(run, 3)
