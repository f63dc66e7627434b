"""The predict job: a model's pass over whole scenes, as files to download."""

from collections.abc import Iterator

from sqlalchemy import select

from tilewise.areas.reach import Atlas
from tilewise.areas.tables import Area
from tilewise.exports.packing import pack
from tilewise.exports.stems import safe_stem, scene_stems
from tilewise.imagery.tables import Scene
from tilewise.models.registry import classes_of
from tilewise.models.tables import Model
from tilewise.predictions import bundle, orders
from tilewise_worker.learning.progress import split
from tilewise_worker.tasks.learners import checkpoint_of, learner_for
from tilewise_worker.tasks.mapping import task_for
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scenes import for_learning

ROWS_IN_RESULT = 50


def predict(run: Run) -> None:
    files = run.service.files
    with run.reading() as (db, project):
        model = db.get_one(Model, run.attempt.arguments["model_id"])
        scenes = [db.get_one(Scene, scene_id) for scene_id in run.attempt.arguments["scene_ids"]]
        areas = db.scalars(select(Area).filter_by(project_id=project.id).order_by(Area.name)).all()
    predictor = learner_for(run.service, project, model).predictor(checkpoint_of(run.service, model))
    classes, atlas = classes_of(model, project), Atlas(areas)

    def tasks() -> Iterator[bundle.Task]:
        reports = split(run.stage("predicting"), [scene.tile_count - scene.outside_tiles for scene in scenes])
        stems = scene_stems([scene.name for scene in scenes])
        for scene, stem, progress in zip(scenes, stems, reports, strict=True):
            progress(0)
            with run.reading() as (db, _):  # a snapshot held for hours would burden the database
                subject = orders.subject_of(db, files, project=project, scene=scene, atlas=atlas)
            view = for_learning(files, scene, subject.windows)
            yield task_for(subject, view, stem=stem, predictor=predictor, classes=classes, progress=progress)

    with files.scratch() as scratch:
        outcome = bundle.write(
            scratch,
            tasks(),
            title=f"model {model.number} of {project.name}",
            kind=project.kind,
            classes=classes,
            areas=areas,
            on_earth=any(scene.raster.georeferenced for scene in scenes),
        )
        with run.making_file() as destination:
            pack(scratch, destination, progress=run.stage("packing"))

    name = f"{safe_stem(project.name)}-predictions-{model.number}.zip"
    run.offer_file(
        name, summary=outcome.summary, table=outcome.rows[:ROWS_IN_RESULT], table_rows=len(outcome.rows)
    )
