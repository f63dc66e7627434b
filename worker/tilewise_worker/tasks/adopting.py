"""The adopt job: a model that was trained elsewhere is scored here, and goes live unless clearly worse."""

from sqlalchemy import select

from tilewise.errors import ConflictError
from tilewise.files import new_key
from tilewise.imagery import uploads
from tilewise.jobs.attempts import succeed
from tilewise.models import lineage, registry, transfer
from tilewise.models.tables import Model
from tilewise_worker.learning.interface import Checkpoint
from tilewise_worker.tasks.judging import evaluate, evaluation_labels, fate_of, record_score, try_out
from tilewise_worker.tasks.learners import learner_for
from tilewise_worker.tasks.run import Run


def adopt(run: Run) -> None:
    files = run.service.files
    with run.reading() as (db, project):
        sent = uploads.get_uploads(db, project_id=project.id, ids=[run.attempt.arguments["upload"]])
        (source,) = uploads.as_sources(files, sent)
        found = transfer.read_for(project, source)
        described = found.description
        same = select(Model.number).filter_by(
            project_id=project.id, labels_hash=described.weights_sha256, pruned=False
        )
        if number := db.scalar(same):
            raise ConflictError(f"{source.name} is already model {number}. Roll back to it to make it live.")
        live = registry.live_model(db, project_id=project.id)
        held_out = evaluation_labels(db, files, project=project, also_known=described.trained_on)
        left_out = lineage.inherited_tiles(db, project_id=project.id, also=described.trained_on)

    model = Model(
        project_id=project.id,
        key=new_key(),
        job_id=run.attempt.job_id,
        network=described.network,
        seed=project.seed_for(0),
        description=described.checkpoint.model_dump(mode="json", exclude_unset=True) | {"imported": True},
        label_ids=[],
        labels=0,
        labels_hash=described.weights_sha256,
        analyst_minutes=0,
        imported_from=source.name,
        inherited_ground={"scenes": [ground.model_dump() for ground in described.trained_on]},
    )
    # Raises if the weights do not fit the network.
    learner_for(run.service, project, model).predictor(Checkpoint(found.weights, model.description))
    with files.writing(model.weights_key) as partial:
        partial.write_bytes(found.weights)
    live_counts = evaluate(run, project, live, held_out) if live else None
    try_out(run, project, model, held_out, against=live_counts)

    with run.storing() as (db, project, job):
        if live and live_counts is not None:
            record_score(db.get_one(Model, live.id), live_counts, held_out)
        registry.register(db, project=project, model=model)
        db.flush()
        note = (
            f" Evaluation tiles left out from now on, as it has trained on their ground: {len(left_out):,}."
        )
        succeed(job, summary=fate_of(model) + (note if left_out else ""), model_id=model.id)
