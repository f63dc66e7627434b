"""The import job: from label files to labels, scene by scene. One faulty scene fails alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import select

from tilewise.errors import InvalidInputError
from tilewise.exchange import certificates, imports
from tilewise.exchange.archives import unpacked
from tilewise.exchange.formats.detection import read_entries
from tilewise.exchange.frames import Target
from tilewise.exchange.matching import Candidate, Scenes, match
from tilewise.exchange.names import Window
from tilewise.exchange.planning import Plan, Planned, plan
from tilewise.exchange.reading import MOST_LISTED, Reading
from tilewise.exchange.schemas import ImportIn, ImportReport, SceneCounts
from tilewise.exchange.truth import Entry, Truth, combined
from tilewise.imagery import tiles, uploads
from tilewise.imagery.tables import Scene
from tilewise.jobs.attempts import succeed
from tilewise_worker.tasks.run import Run

ROWS_AT_ONCE = 5000
"""Labels and their edits. Analysts wait for the project's lock while these are stored."""


def import_labels(run: Run) -> None:
    request = ImportIn.model_validate(run.attempt.arguments["request"])
    with run.reading() as (db, project):
        sent = uploads.get_uploads(db, project_id=project.id, ids=list(dict.fromkeys(request.uploads)))
        ingested = select(Scene).filter_by(project_id=project.id).where(Scene.tile_count > 0)
        by_name = {scene.name: scene for scene in db.scalars(ingested.where(Scene.role != "archived"))}
    candidates = {
        name: Candidate(scene.raster, scene.acquired_at.date() if scene.acquired_at else None)
        for name, scene in by_name.items()
    }
    scenes = Scenes(candidates, chosen=request.scenes, every_date=request.every_date)
    reading = Reading(kind=project.kind, classes=project.classes, renamed=request.categories)

    run.stage("reading")
    matched, withheld = [], Counter[str]()
    with unpacked(uploads.as_sources(run.service.files, sent)) as files:
        claims = match(read_entries(files, request, scenes, reading), scenes, reading)
        try:
            reading.check_categories()
        except InvalidInputError as error:
            if not request.dry_run:
                raise
            reading.note(str(error))
        fingerprint = certificates.fingerprint(files)
        progress = run.stage("checking" if request.dry_run else "importing")
        for done, (name, own) in enumerate(claims.items()):
            progress(done / len(claims))
            if not (planned := _plan(run, by_name[name], own, request, reading, fingerprint)):
                continue
            matched.append(SceneCounts(name=name, **planned.counts))
            withheld += planned.withheld
            if not request.dry_run:
                _store(run, by_name[name].id, planned)
    if not request.dry_run and not matched:
        cause = next(iter(reading.problems), f"No {request.only or 'listed'} scene matches.")
        raise InvalidInputError(f"Nothing was imported. {cause}")

    if request.complete is None:
        reading.note("Whether the labels are complete is not stated yet, so they are counted as incomplete.")
    for cause, count in withheld.items():
        reading.note(f"Objects left out because they lie {cause}: {count:,}.")
    with run.storing() as (_, _, job):
        succeed(job, **_report(request, reading, matched).model_dump())


def _plan(
    run: Run,
    scene: Scene,
    entries: Sequence[tuple[Entry, Window | None]],
    request: ImportIn,
    reading: Reading,
    fingerprint: str,
) -> Plan | None:
    with run.reading() as (db, _):
        stored = tiles.load(db, scene_id=scene.id)
    if request.only and request.only not in stored.roles:
        reading.note(f"Scenes with no {request.only} tile are passed over.")
        return None
    target = Target.of(scene.raster, stored.windows)
    truths, failed = [], []
    for entry, window in entries:
        part = replace(target, window=window)
        try:
            truths.append((part, entry.read(part)))
        except InvalidInputError as error:
            reading.leave_out(entry.name, error)
            failed.append((part, Truth(unknown=[part.ground])))
    if not truths:
        return None
    truth = combined(truths + failed, join=reading.kind == "objects")
    with run.reading() as (db, project):
        return plan(
            db,
            project=project,
            scene_id=scene.id,
            tiles=stored,
            target=target,
            truth=truth,
            request=request,
            files=fingerprint,
        )


def _store(run: Run, scene_id: int, planned: Plan) -> None:
    """The certificates go last, so that a job which starts again plans the rest of the same labels."""
    parts = list(_parts(planned.labels))
    for part in parts or ([[]] if planned.certificates else []):
        with run.storing() as (db, project, _):
            user_id = run.attempt.arguments["user_id"]
            imports.apply(db, project=project, scene_id=scene_id, user_id=user_id, planned=part)
            if not parts or part is parts[-1]:
                certificates.store(db, scene_id=scene_id, changed=planned.certificates)


def _parts(labels: Sequence[Planned]) -> Iterator[Sequence[Planned]]:
    start = rows = 0
    for end, label in enumerate(labels, start=1):
        rows += 3 + len(label.changes)
        if rows >= ROWS_AT_ONCE or end == len(labels):
            yield labels[start:end]
            start, rows = end, 0


def _report(request: ImportIn, reading: Reading, matched: list[SceneCounts]) -> ImportReport:
    totals = sum((Counter(scene.model_dump(exclude={"name"})) for scene in matched), Counter[str]())
    facts = {
        "scenes matched": len(matched),
        "tiles labelled": totals["labels"],
        "objects added": totals["objects"] or None,
        "boxes among them": totals["boxes"] or None,
        "objects of earlier imports removed": totals["removed"] or None,
        "tiles with objects that still need a label": totals["unfinished"] or None,
        "tiles returned to unlabelled": totals["taken_back"] or None,
        "tiles left as analysts labelled them": totals["kept"] or None,
        "annotations of other categories ignored": sum(
            one.count for one in reading.categories if not one.class_name
        )
        or None,
        "not imported": reading.left_out or None,
    }
    summary = "; ".join(
        f"{fact}: {count:,}" for fact, count in facts.items() if count is not None
    ).capitalize()
    return ImportReport(
        **totals,
        summary=f"A dry run, so nothing is stored. {summary}." if request.dry_run else f"{summary}.",
        dry_run=request.dry_run,
        uploads=request.uploads,
        formats=sorted(reading.formats),
        scenes=len(matched),
        matched=matched[:MOST_LISTED],
        categories=reading.categories,
        left_out=reading.left_out,
        problems=reading.problems,
        notes=reading.notes,
    )
