"""The import job: from label files to labels, scene by scene. One faulty scene fails alone."""

from collections import Counter, defaultdict

import numpy as np
from sqlalchemy import select

from tilewise.errors import InvalidInputError
from tilewise.exchange import imports, truth
from tilewise.exchange.names import NameIndex
from tilewise.exchange.schemas import ImportIn
from tilewise.imagery import tiles, uploads
from tilewise.imagery.tables import Scene
from tilewise.jobs.attempts import succeed
from tilewise_worker.tasks.run import Run

LABELS_AT_ONCE = 1000
"""Analysts wait for the project's lock while these are stored."""
MOST_PROBLEMS_LISTED = 1000


def import_labels(run: Run) -> None:
    request = ImportIn.model_validate(run.attempt.arguments["request"])
    with run.reading() as (db, project):
        sent = uploads.get_uploads(db, project_id=project.id, ids=request.uploads)
        ingested = db.scalars(
            select(Scene).filter_by(project_id=project.id).where(Scene.tile_count > 0)
        ).all()

    progress, sources = run.stage("importing"), uploads.as_sources(run.service.files, sent)
    if request.format == "coco":
        found = truth.from_coco(sources, classes=project.classes, renamed=request.categories)
    else:
        found = truth.from_masks(sources, kind=project.kind, classes=project.classes)
    matched, problems = _match(found.entries, {scene.name: scene for scene in ingested})

    counts: Counter[str] = Counter()
    for done, (scene, entry) in enumerate(matched):
        progress(done / len(matched))
        try:
            counts += _import_scene(run, scene, entry, only=request.only)
        except InvalidInputError as error:
            problems.insert(0, {"name": entry.name, "cause": str(error)})
    if not counts["scenes"]:
        cause = (
            "{name}: {cause}".format(**problems[0])
            if problems
            else f"No {request.only or 'listed'} scene matches."
        )
        raise InvalidInputError(f"Nothing was imported. {cause}")

    with run.storing() as (_, _, job):
        succeed(
            job,
            summary=_summary(counts, len(problems), found.ignored_categories),
            **{name: counts[name] for name in ("scenes", "labels", "objects", "kept")},
            ignored_categories=found.ignored_categories,
            problems=problems[:MOST_PROBLEMS_LISTED],
        )


def _match(
    entries: list[truth.Entry], scenes: dict[str, Scene]
) -> tuple[list[tuple[Scene, truth.Entry]], list[dict[str, str]]]:
    index, problems = NameIndex(scenes), []
    claims: dict[str, list[truth.Entry]] = defaultdict(list)
    for entry in entries:
        try:
            name = index.find(entry.name)
            if name is None:
                raise InvalidInputError("No ingested scene has this name.")
            claims[name].append(entry)
        except InvalidInputError as error:
            problems.append({"name": entry.name, "cause": str(error)})
    for name, rivals in claims.items():
        if len(rivals) > 1:
            names = " and ".join(entry.name for entry in rivals)
            problems.insert(0, {"name": names, "cause": f"Each matches the scene {name}. Import only one."})
    return [(scenes[name], entry) for name, (entry, *rivals) in claims.items() if not rivals], problems


def _import_scene(run: Run, scene: Scene, entry: truth.Entry, *, only: str | None) -> Counter[str]:
    with run.reading() as (db, _):
        stored = tiles.load(db, scene_id=scene.id)
    rows = np.flatnonzero(stored.roles == only if only else stored.roles != "archived").tolist()
    if not rows:
        return Counter()
    said = entry.read(scene.raster, stored.windows)
    with run.reading() as (db, _):
        plan = imports.plan(db, scene_id=scene.id, tiles=stored, rows=rows, truth=said)
    for start in range(0, len(plan.labels), LABELS_AT_ONCE):
        with run.storing() as (db, project, _):
            part = plan.labels[start : start + LABELS_AT_ONCE]
            imports.apply(db, project=project, user_id=run.attempt.arguments["user_id"], planned=part)
    added = sum(edit.outcome in ("added", "changed") for label in plan.labels for edit in label.edits)
    return Counter(scenes=1, labels=len(plan.labels), objects=added, kept=plan.kept)


def _summary(counts: Counter[str], problems: int, ignored: Counter[str]) -> str:
    facts = {
        "scenes matched": counts["scenes"],
        "tiles labelled": counts["labels"],
        "objects added": counts["objects"] or None,
        "tiles left as analysts labelled them": counts["kept"] or None,
        "annotations of other categories ignored": ignored.total() or None,
        "not imported": problems or None,
    }
    return (
        "; ".join(f"{fact}: {count:,}" for fact, count in facts.items() if count is not None).capitalize()
        + "."
    )
