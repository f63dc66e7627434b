"""`tilewise predictions` over ten generated pairs of 1,024 px, from the command until its files are saved."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import run
from benchmarks.figures import Figure, growth
from benchmarks.measuring import Usage
from tests.support.deployments import Embedded
from tilewise_cli import synthetic

SIDE, TILE = 1024, 64


def measure(folder: Path) -> Iterator[Figure]:
    with Embedded(folder) as server:
        project = server.admin.new_project("change", total=0, tile_size=TILE)
        changes = []
        for seed in range(10):
            dates = folder / f"before-{seed}.tif", folder / f"{seed}.tif"
            changes.append(synthetic.town(*dates, seed=seed, size=SIDE))
            project.add_scene(*dates)
        project.settled()
        for tile in project.get("/tiles", limit=64)["items"]:
            share = changes[0][tile["y"] : tile["y"] + TILE, tile["x"] : tile["x"] + TILE].mean()
            project.label(tile, "changed" if share > 0.05 else "unchanged")
        project.post("/trainings")
        assert project.settled(600)["model"]

        def predict(name: str, *options: str) -> Usage:
            return run(
                server, "predictions", project.id, folder / name, *options, beside=server.worker("model")
            )[0]

        usual, large = predict("one", "--scene", "1.tif"), predict("all")
        assert all(f"{seed}.tif" in (folder / "all/table.csv").read_text() for seed in range(10))
        yield growth("ten scenes", usual=usual.seconds, large=large.seconds, peak=large.peak)
