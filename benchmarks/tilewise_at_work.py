"""Our side of the labelling benchmark: pools that are registered, and analysts who label them."""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from shapely import Point, get_coordinates

from benchmarks.analysts import Analyst, Line, Shift, work
from benchmarks.measuring import Usage, watched
from benchmarks.pools import flat_scene
from tests.support.api import Api, ProjectApi, drawing, label_for
from tests.support.deployments import Deployment
from tests.support.waiting import eventually
from tilewise.projects.lifecycle import TILE_SIZES
from tilewise.projects.terms import Kind

ANALYSTS, LEASES, BATCH = 8, 4, 10_000
SECONDS, WARM_UP = 10, 15
POLL_SECONDS = 0.05
OUTLINE = get_coordinates(Point(0.5, 0.5).buffer(0.3, quad_segs=6))
"""In shares of a tile's side."""


class Pool(NamedTuple):
    kind: Kind
    tiles: int

    def __str__(self) -> str:
        return f"{self.kind}, {self.tiles:,} tiles"


class Tilewise:
    """A running Tilewise, with a project for each pool that it has registered."""

    def __init__(self, deployment: Deployment, folder: Path) -> None:
        self._deployment, self._folder = deployment, folder
        self._people: list[Api] = [deployment.admin.new_user() for _ in range(ANALYSTS)]
        self._projects: dict[Pool, ProjectApi] = {}
        # Once this is ranked, every worker has finished starting.
        self.register(first := Pool("change", 100))
        self._fill_queue(first)

    def register(self, pool: Pool, *, tile_size: int | None = None) -> Usage:
        size = tile_size or TILE_SIZES[pool.kind].smallest
        dates = flat_scene(self._folder, pool.kind, tiles=pool.tiles, tile_size=size)
        project = self._deployment.admin.new_project(pool.kind, total=0, tile_size=size, strategy="random")
        with watched(*self._deployment.workers("data")) as usage:
            scene = project.add_scene(*dates)
            while (scene := project.get(f"/scenes/{scene['id']}"))["state"] == "ingesting":
                time.sleep(POLL_SECONDS)
            [first] = project.get("/tiles", limit=1)["items"]
            last = project.get("/tiles", after=first["id"] + pool.tiles - 2)["items"]
        assert (scene["tiles"], len(last)) == (pool.tiles, 1)
        self._projects[pool] = project
        return usage

    def label(self, pool: Pool) -> tuple[Shift, int]:
        """With the API's peak memory, where it has a process of its own."""
        return self._shift(self._fill_queue(pool), pool.kind)

    def label_while_training(self, pool: Pool) -> tuple[Shift, int]:
        """On the labels that the pool already has."""
        project = self._projects[pool]
        project.post("/trainings")
        job = f"/jobs/{project.jobs('train')[-1]['id']}"
        begun = eventually(lambda: (now := project.get(job))["stage"] == "training" and now["progress"])
        measured = self._shift(project, pool.kind)
        ended = project.get(job)
        assert (ended["state"], ended["stage"]) == ("running", "training"), "The training did not last."
        assert ended["progress"] > begun, "The training stood still."
        project.post(f"{job}/cancel")
        return measured

    def _fill_queue(self, pool: Pool) -> ProjectApi:
        project = self._projects[pool]
        for person in self._people:
            project.member(person)
        project.set_budget(pool.tiles, BATCH)
        project.settled()
        for job in project.jobs("scan"):
            project.raw("POST", f"/jobs/{job['id']}/cancel")  # refused if it has ended
        return project

    def _shift(self, project: ProjectApi, kind: Kind) -> tuple[Shift, int]:
        earlier = len(project.every("/labels"))
        analysts = [_analyst(person.project(project.id), kind) for person in self._people]
        api = self._deployment.processes.get("api")
        with watched(*([api] if api else [])) as usage:
            shift = work(analysts, seconds=SECONDS, warm_up=WARM_UP)
        labels = project.every("/labels")
        shift.check(stored=[label["id"] for label in labels[earlier:]])
        spent = project.get("/status")["budget"]["spent"]
        assert len({label["tile_id"] for label in labels}) == len(labels) == spent
        return shift, usage.peak


def _analyst(project: ProjectApi, kind: Kind) -> Analyst:
    line, path = Line(project.url, f"Bearer {project.token}"), f"/api/v1{project.prefix}"
    queue = line.call("POST", f"{path}/leases", {"count": LEASES})
    while True:
        tile = queue["leases"][0]["tile"]
        label = label_for(tile, "unchanged", seconds=2)
        if kind == "objects":
            ring = OUTLINE * tile["width"] + np.array([tile["x"], tile["y"]])
            label |= {"answer": "outlined", "edits": [drawing(0, 0, 0, 0, outline=[[ring.tolist()]])]}
        receipt = line.call("POST", f"{path}/labels?lease={LEASES}", label)
        queue = receipt["queue"]
        yield receipt["label"]["id"]
