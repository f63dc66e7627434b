"""Projects as months of work leave them. One scene is ingested; the rest goes straight into the tables."""

import os
import random
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import uuid4

from shapely import MultiPolygon, Point
from sqlalchemy import insert, literal, select, update
from sqlalchemy.orm import Session

from benchmarks.pools import flat_scene
from tests.support.api import Api, ProjectApi
from tilewise.accounts.tables import User
from tilewise.areas.tables import Area
from tilewise.audit.tables import AuditEntry
from tilewise.database import Base, now
from tilewise.files import FileStore, new_key
from tilewise.imagery.tables import Scene, Tile
from tilewise.jobs.tables import Job
from tilewise.labelling.tables import Edit, Label, SceneObject
from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise.raster.overlap import bounding_ball
from tilewise.review.tables import Disagreement, Review, SecondOpinion
from tilewise.rounds.tables import Round
from tilewise.service import Service
from tilewise_worker.tasks.worker import Worker

SCENE_TILES = 1000
SCENE_LABELS = 50
BATCH = 500
ANALYSTS = 8
DAYS = 100


def long_running(service: Service, admin: Api, folder: Path, *, scenes: int) -> ProjectApi:
    """An objects project whose budget is spent, so that it asks for no job.

    One scene in twenty is held out, one label in 25 is a skip, and each of the others outlines one object.
    One in twenty has been reviewed, which is half of the share, and one in fifty has a second opinion.
    """
    api = admin.new_project("objects", tile_size=64, total=0, batch=BATCH, classes=["aircraft", "ship"])
    api.add_scene(*flat_scene(folder, "objects", tiles=SCENE_TILES, tile_size=64))
    Worker(service, ["data"]).drain("data")
    with service.transaction() as db:
        project = db.get_one(Project, api.id)
        _repeat_scene(db, service.files, db.scalars(select(Scene).filter_by(project_id=api.id)).one(), scenes)
        project.budget = project.spent = scenes * SCENE_LABELS
        project.review_share, project.second_opinion_share, project.ranking_stale = 0.1, 0.02, False
        _label(db, project, _rounds(db, service.files, project))
    return api


def _repeat_scene(db: Session, files: FileStore, first: Scene, count: int) -> None:
    alike = {column.name: getattr(first, column.name) for column in Scene.__table__.c if column.name != "id"}
    for number in range(1, count):
        scene = Scene(**alike | {"job_id": None, "key": new_key(), "content_hash": new_key()})
        scene.name = scene.site = f"scene-{number}.tif"
        scene.job, raster = _job(first.project_id, "ingest"), first.raster.model_dump(mode="json")
        raster["georeferencing"]["transform"][2] += number % 40 * 2000
        raster["georeferencing"]["transform"][5] -= number // 40 * 2000
        scene.description = raster
        centre, _ = bounding_ball(scene.raster, margin=0)
        scene.centre_x, scene.centre_y, scene.centre_z = centre.tolist()
        if number % 20 == 1:
            scene.role, scene.pool_tiles, scene.evaluation_tiles = "evaluation", 0, SCENE_TILES
        db.add(scene)
        db.flush()
        files.path(scene.folder_key).mkdir()
        os.link(files.path(first.raster_keys[0]), files.path(scene.raster_keys[0]))
        same = (Tile.project_id, Tile.x, Tile.y, Tile.width, Tile.height, Tile.coverage)
        tiles = select(*same, literal(scene.id), literal(scene.role)).filter_by(scene_id=first.id)
        db.execute(insert(Tile).from_select([*same, Tile.scene_id, Tile.role], tiles.order_by(Tile.id)))
    far_away = [{"name": f"lake {n}", "outline": _round(-100 + n / 100, 0, 0.001)} for n in range(count)]
    _insert(db, Area, far_away, project_id=first.project_id, kind="exclusion")


def _rounds(db: Session, files: FileStore, project: Project) -> list[int]:
    rounds = []
    for number in range(1, -(-project.spent // BATCH) + 1):
        training = _job(project.id, "train")
        db.add_all([training, _job(project.id, "rank")])
        db.flush()
        own = {"project_id": project.id, "number": number}
        rounds.append(Round(**own, size=BATCH, labelled=BATCH, closed_at=now(), training_job_id=training.id))
        model = Model(
            **own, key=new_key(), job_id=training.id, network=project.network, seed=0, description={}
        )
        model.label_ids, model.labels = list(range(number * BATCH)), number * BATCH
        model.labels_hash, model.analyst_minutes, model.promoted = "", 0, True
        model.live = number * BATCH >= project.spent
        model.pruned = not model.live
        db.add_all([rounds[-1], model])
    with files.writing(model.weights_key) as weights:
        weights.write_bytes(os.urandom(2**20))
    db.flush()
    return [one.id for one in rounds]


def _label(db: Session, project: Project, rounds: Sequence[int]) -> None:
    chance, own, start = random.Random(0), {"project_id": project.id}, now() - timedelta(days=DAYS)
    names = [f"analyst-{project.id}-{number}" for number in range(ANALYSTS + 1)]
    people = [{"name": name, "folded_name": name} for name in names]
    reviewer, *analysts = _insert(db, User, people, password_hash="", is_admin=False)
    chosen = (Tile.project_id == project.id, Tile.id % (SCENE_TILES // SCENE_LABELS) == 0)
    tiles = list(db.execute(select(Tile.id, Tile.scene_id, Tile.x, Tile.y, Tile.role).where(*chosen)))
    chance.shuffle(tiles)
    labels = [
        {
            "client_id": uuid4(),
            "tile_id": tile.id,
            "user_id": analysts[place % ANALYSTS],
            "answer": "skipped" if tile.id % 500 == 0 else "outlined",
            "spent": tile.id % 500 != 0 and tile.role == "pool",
            "seconds": chance.uniform(2, 40),
            "round_id": rounds[place // BATCH],
            "created_at": start + timedelta(days=DAYS * place / len(tiles)),
        }
        for place, tile in enumerate(tiles)
    ]
    first = own | {"source": "analyst", "classes": project.classes, "based_on": 0}
    ids = _insert(db, Label, labels, **first, revision=1, proposals=1)
    db.execute(update(Tile).where(*chosen).values(state="labelled", revision=1, answered=True))
    db.execute(update(Tile).where(*chosen, Tile.id % 500 == 0).values(state="skipped", answered=False))

    answers = [(id_, tile) for id_, tile in zip(ids, tiles, strict=True) if tile.id % 500]
    edits, objects = [], []
    for label_id, tile in answers:
        shared = {"label_id": label_id, "outline": _round(tile.x + 32, tile.y + 32, 20)}
        shared["class_name"] = "ship" if chance.random() < 0.001 else "aircraft"
        sides = dict(zip(("left", "top", "right", "bottom"), shared["outline"].bounds, strict=True))
        objects.append(shared | sides | {"id": uuid4(), "scene_id": tile.scene_id})
        edits.append(shared | {"object_id": objects[-1]["id"]})
    db.execute(insert(Edit).values(based_on=0, origin="proposal", outcome="added"), edits)
    db.execute(insert(SceneObject).values(revision=1, removed=False, source="analyst"), objects)
    doubts = [{"label_id": id_, "score": chance.random() ** 8} for id_, _ in answers]
    db.execute(insert(Disagreement).values(reason="The model finds nothing here."), doubts)

    reviews = [{"client_id": uuid4(), "label_id": id_, "tile_id": tile.id} for id_, tile in answers[::20]]
    _insert(db, Review, reviews, **own, user_id=reviewer, verdict="accepted", applied=True)
    entries = [{"subject": f"tile {tile.id}", "old": {}, "new": {}} for _, tile in answers[::20]]
    _insert(db, AuditEntry, entries, **own, user_id=reviewer, action="submit_review")
    again = [{"client_id": uuid4(), "tile_id": tile.id} for _, tile in answers[::50]]
    seconds = _insert(db, Label, again, **first, user_id=reviewer, answer="outlined", second_opinion=True)
    opinions = [
        {"tile_id": tile.id, "first_id": id_, "second_id": second, "first_objects": []}
        for (id_, tile), second in zip(answers[::50], seconds, strict=True)
    ]
    _insert(db, SecondOpinion, opinions, **own, in_first=1, in_second=1, in_both=1)


def _insert(db: Session, table: type[Base], rows: Iterable[dict[str, Any]], **alike: Any) -> list[int]:
    """Returns their ids."""
    ids = table.__table__.c.id
    last = db.scalar(select(ids).order_by(ids.desc()).limit(1)) or 0
    db.connection().execute(insert(table), [row | alike for row in rows])
    return list(db.scalars(select(ids).where(ids > last).order_by(ids)))


def _job(project_id: int, kind: str) -> Job:
    ended = {"state": "succeeded", "result": {"summary": "Done."}, "finished_at": now()}
    return Job(project_id=project_id, kind=kind, subject="", arguments={}, **ended)


def _round(x: float, y: float, radius: float) -> MultiPolygon:
    return MultiPolygon([Point(x, y).buffer(radius, quad_segs=4)])
