"""Reads the facts that the policy decides on, in one query."""

from typing import Any

from sqlalchemy import (
    ColumnElement,
    Exists,
    Select,
    TextualSelect,
    column,
    exists,
    func,
    literal_column,
    select,
    text,
)
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Scene, Tile
from tilewise.jobs.tables import ACTIVE, STOPPED, Job
from tilewise.jobs.terms import JobKind
from tilewise.loop.policy import MIN_POSITIVES_FOR_TARGET, Situation
from tilewise.models.tables import Model
from tilewise.projects.tables import Project
from tilewise.review import opinions, referrals
from tilewise.rounds.queue import UNLEASED, unleased_entries, unleased_sample
from tilewise.rounds.tables import Lease, QueueEntry, Round


def _facts() -> TextualSelect:
    """With its constants written out, so that it is neither put together nor planned again for each label."""
    project_id: Any = literal_column(":project_id")

    def any_of(rows: Select[Any], *, by: Any) -> ColumnElement[bool]:
        """For EXISTS, Postgres would read the table from its start, through every other project's rows."""
        return rows.with_only_columns(by).order_by(by).limit(1).scalar_subquery().is_not(None)

    def active(*kinds: JobKind) -> Exists:
        return exists().where(Job.state.in_(ACTIVE), Job.project_id == project_id, Job.kind.in_(kinds))

    def latest(kind: JobKind) -> Any:
        return select(func.max(Job.id)).filter_by(project_id=project_id, kind=kind).scalar_subquery()

    pool = select(Tile).filter_by(project_id=project_id, role="pool")
    facts = {
        "live_f1": select(Model.f1)
        .where(
            Model.project_id == project_id, Model.live, Model.evaluation_positives >= MIN_POSITIVES_FOR_TARGET
        )
        .scalar_subquery(),
        "leased": select(func.count()).where(Lease.project_id == project_id, Lease.spends).scalar_subquery(),
        "has_pool": exists().where(Scene.project_id == project_id, Scene.pool_tiles > 0),
        # `unlabelled` sorts last. Unlike an equality, the range leaves the order to an index.
        "unleased_in_pool": any_of(pool.where(Tile.state >= "unlabelled", UNLEASED), by=Tile.state),
        "unleased_in_queue": any_of(unleased_entries(project_id), by=QueueEntry.position),
        "unleased_in_sample": any_of(unleased_sample(project_id), by=Tile.sample_position),
        "unleased_sent_back": referrals.sent_back(project_id).exists(),
        "unleased_opinions": opinions.wanted(project_id).exists(),
        "reviewing": exists().where(Lease.project_id == project_id, Lease.purpose == "review"),
        "ingesting": active("collect", "ingest"),
        "importing": active("import", "suggest"),
        "sampling": active("sample"),
        "training": active("train"),
        "ranking": active("rank"),
        # A later training gives a failed ranking another chance.
        "ranking_failed": exists().where(
            Job.id == latest("rank").correlate(None),
            Job.state.in_(STOPPED),
            Job.id > func.coalesce(latest("train").correlate(None), 0),
        ),
    }
    query = select(*(fact.label(name) for name, fact in facts.items()))
    written_out = str(query.compile(compile_kwargs={"literal_binds": True}))
    return text(written_out).columns(*(column(name, fact.type) for name, fact in facts.items()))


_FACTS = _facts()


def observe(db: Session, *, project: Project, open_round: Round | None) -> Situation:
    db.flush()
    facts = db.connection().execute(_FACTS, {"project_id": project.id}).one()._asdict()
    live_f1 = facts.pop("live_f1")
    return Situation(
        **facts,
        budget=project.budget,
        batch=project.batch,
        spent=project.spent,
        target_reached=project.target_f1 is not None and live_f1 is not None and live_f1 >= project.target_f1,
        round_open=open_round is not None,
        round_labelled=open_round.labelled if open_round else 0,
        round_ranked=open_round is not None and open_round.ranked,
        training_wanted=bool(project.training_triggers),
        corrected=project.corrected,
        ranking_stale=project.ranking_stale,
    )
