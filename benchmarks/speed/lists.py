"""Every list and dashboard through the API, at 1,000,000 tiles in 1,000 scenes with 50,000 labels.

Each figure is the median of five requests, for the slowest of a route's filters and pages. The same database
holds a project of a tenth the size, which was timed before the large one was added.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from urllib.parse import urlencode
from uuid import uuid4

import httpx
import numpy as np
from sqlalchemy import select

from benchmarks.commands import ApiAlone
from benchmarks.figures import Figure, duration, growth
from benchmarks.histories import SCENE_LABELS, SCENE_TILES, long_running
from benchmarks.measuring import median_seconds, seconds_of
from tests.support.api import ProjectApi
from tests.support.servers import postgres_server
from tilewise.database import now
from tilewise.imagery.tables import Tile
from tilewise.loop.sweeper import Sweeper
from tilewise.models.registry import live_model
from tilewise.models.scans import ScanStore, Weights
from tilewise.projects.tables import Project
from tilewise.service import Service
from tilewise.settings import Settings

SCENES = 1000
SHOWN = 8
LIMIT = 0.1
LIMITS = {"get_status": 0.025, "readiness": 0.01, "lease_reviews": 0.25, "list_similar_tiles": 1.0}
"""Two are polled. A reviewer's first lease orders all labels, and "more like this" reads every embedding."""
IN_OTHER_GROUPS = {"get_image", "get_crop", "export_geojson", "export_model", "download_job_file"}


def queries_of(project: ProjectApi, scenes: int) -> dict[str, list[str]]:
    """For each operation. The filters include some that match little or nothing, and so search furthest."""
    label = project.get("/gallery", limit=1, role="pool", answer="outlined")["items"][0]
    oldest = project.get("/gallery", limit=1, round_id=project.get("/rounds")["items"][0]["id"])["items"][0]
    scene, tile = label["tile"]["scene_id"], label["tile"]["id"]
    last_tile = project.get("/tiles", limit=1)["items"][0]["id"] + scenes * SCENE_TILES - 50
    week, today = (urlencode({"since": now() - timedelta(days=days)}) for days in (7, 0))
    audit = ["", "action=create_project", "user=admin", today, "until=2020-01-01T00:00Z", "after=5"]
    plain = """get_setup get_session list_tokens list_users list_projects get_project get_status list_members
        list_uploads get_scene list_import_folders list_areas get_tile list_similar_tiles get_quality get_job
        get_scene_map get_predictions get_report health readiness get_metrics"""
    return {operation: [""] for operation in plain.split()} | {
        "list_scenes": ["", "name=SCENE-99.", "role=archived", "state=failed", f"after={scene}"],
        "list_tiles": [
            *("", "role=pool", "role=evaluation", "role=outside", "state=skipped", "state=unlabelled"),
            *(f"after={last_tile}", f"after={last_tile}&role=pool&state=unlabelled"),
            *(f"scene_id={scene}", f"scene_id={scene}&role=pool&state=unlabelled"),
        ],
        "list_labels": ["", f"tile_id={tile}", f"after={label['id']}"],
        "list_reviews": ["", f"tile_id={tile}", "after=5"],
        "list_throughput": ["", week],
        "list_gallery": [
            *("", "answer=skipped", "source=machine", f"user_id={label['user_id']}", f"scene_id={scene}"),
            *(f"round_id={oldest['round_id']}", "role=evaluation", "role=excluded", f"after={oldest['id']}"),
            *("class_name=aircraft", "class_name=ship"),
        ],
        "list_rounds": ["", "newest_first=true"],
        "list_models": ["", "newest_first=true"],
        "list_jobs": ["", "state=queued&state=running", "state=failed", "kind=train", "kind=predict"],
        "get_run": [today],
        "list_audit": audit,
        "list_project_audit": audit,
    }


def timings(project: ProjectApi, scenes: int) -> dict[str, tuple[float, str]]:
    """For each operation, the seconds of its slowest query, and that query."""
    status = project.get("/status")
    assert status["tiles"]["pool"] + status["tiles"]["evaluation"] == scenes * SCENE_TILES
    assert status["proposals"]["unchanged"] + status["budget"]["skips"] == scenes * SCENE_LABELS
    tile, queries = project.get("/tiles", limit=1)["items"][0], queries_of(project, scenes)
    ids = {"project_id": project.id, "tile_id": tile["id"], "scene_id": tile["scene_id"]}
    ids |= {"model_id": status["model"]["id"], "job_id": project.get("/jobs", limit=1)["items"][0]["id"]}
    found = {}
    with httpx.Client(base_url=project.url, headers={"Authorization": f"Bearer {project.token}"}) as http:

        def ask(address: str) -> None:
            http.get(address, timeout=120).raise_for_status()

        for path, methods in http.get("/openapi.json").json()["paths"].items():
            if "get" in methods and (name := methods["get"]["operationId"]) not in IN_OTHER_GROUPS:
                assert name in queries, f"{name} has no row."
                address = path.format(**ids)
                found[name] = max((median_seconds(partial(ask, f"{address}?{q}")), q) for q in queries[name])
    opening = seconds_of(lambda: project.post("/reviews/leases", {"count": 2}))
    return found | {"lease_reviews": (opening, ""), "submit_review": (reviewing(project), "")}


def reviewing(project: ProjectApi) -> float:
    """A verdict, with the lease of the next tile."""
    held = project.post("/reviews/leases", {"count": 2})["leases"]

    def accept() -> None:
        verdict = {"id": str(uuid4()), "tile_id": held[0]["tile"]["id"], "based_on": 1, "verdict": "accepted"}
        held[:] = project.post("/reviews", verdict, lease=2)["queue"]["leases"]
        assert len(held) == 2

    return median_seconds(accept)


def scanned(service: Service, project_id: int) -> None:
    rng, store = np.random.default_rng(0), ScanStore(service.files, project_id=project_id)
    with service.database.reading() as db:
        weights = Weights.of(db.get_one(Project, project_id), live_model(db, project_id=project_id))
        pool = select(Tile.id).filter_by(project_id=project_id, role="pool").order_by(Tile.id)
        for ids in db.scalars(pool).partitions(20_000):
            arrays = dict.fromkeys(["response", "variance", "bald", "uncertainty"], rng.random(len(ids), "f"))
            arrays["embedding"] = rng.random((len(ids), 128), "f").astype(np.float16)
            store.write(weights, np.array(ids), arrays)


def figure_of(what: str, seconds: float, query: str, usual: float, limit: float) -> Figure:
    figure = growth(f"{what}, by `{query.partition('=')[0]}`" if query else what, usual=usual, large=seconds)
    return replace(
        figure, target=f"≤ {duration(limit)}, {figure.target}", met=figure.met and seconds <= limit
    )


def on(database: str, folder: Path, **settings: str) -> Iterator[Figure]:
    folder.mkdir()
    with ApiAlone(folder, **settings) as server:
        service, found = Service(Settings(**server.settings)), []
        with closing(service.database):
            for scenes in (SCENES // 10, SCENES):
                project = long_running(service, server.admin, folder, scenes=scenes)
                scanned(service, project.id)
                if database == "Postgres":  # as its autovacuum would have done long ago
                    with service.database.engine.connect() as connection:
                        connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("ANALYZE")
                Sweeper(service).tick()
                found.append(timings(project, scenes))
    slowest = sorted(found[1], key=found[1].__getitem__, reverse=True)
    figures = {
        name: figure_of(f"{database}: `{name}`", *found[1][name], found[0][name][0], LIMITS.get(name, LIMIT))
        for name in slowest
    }
    rest = [name for name in slowest[SHOWN:] if name not in LIMITS and figures[name].met]
    yield from (figure for name, figure in figures.items() if name not in rest)
    if rest:
        yield replace(figures[rest[0]], what=f"{database}: the slowest of the other {len(rest)}")


def measure(folder: Path) -> Iterator[Figure]:
    yield from on("SQLite", folder / "sqlite")
    with postgres_server() as postgres:
        yield from on("Postgres", folder / "postgres", database_url=postgres.new_database())
