"""Where a project stands, for its page."""

from collections import Counter

from sqlalchemy import and_, func, select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Scene
from tilewise.jobs.tables import ACTIVE, STOPPED, Job
from tilewise.labelling import tally
from tilewise.labelling.schemas import ProposalCounts
from tilewise.loop import policy
from tilewise.loop.schemas import BudgetOut, SceneCounts, StatusOut, TileCounts
from tilewise.loop.situation import observe
from tilewise.models.registry import live_model
from tilewise.models.schemas import ModelOut
from tilewise.projects.tables import Project
from tilewise.review.tables import Review
from tilewise.rounds.lifecycle import current_round
from tilewise.rounds.queue import awaits_sample
from tilewise.rounds.schemas import RoundOut

_SPENDING_NOTHING = (
    "skips",
    "corrections",
    "imports",
    "suggestions",
    "evaluation",
    "conflicts",
    "second_opinions",
)


def status(db: Session, *, project: Project) -> StatusOut:
    open_round = current_round(db, project_id=project.id)
    situation = observe(db, project=project, open_round=open_round)
    state = policy.state(situation)
    model = live_model(db, project_id=project.id)
    scenes, tiles = _count_imagery(db, project)
    counts = tally.counts(db, project=project)
    return StatusOut(
        state=state,
        message=policy.EXPLANATIONS[state],
        working=situation.ingesting or situation.model_pending or situation.ranking or situation.sampling,
        sampling=situation.sampling,
        budget=budget(db, project, leased=situation.leased, counts=counts),
        round=RoundOut.model_validate(open_round) if open_round else None,
        model=ModelOut.model_validate(model) if model else None,
        training_error=_training_error(db, project),
        model_held=project.held_at_model is not None,
        scenes=scenes,
        tiles=tiles,
        proposals=ProposalCounts(**{name: counts[name] for name in ProposalCounts.model_fields}),
    )


def budget(db: Session, project: Project, *, leased: int, counts: Counter[str] | None = None) -> BudgetOut:
    counts = counts or tally.counts(db, project=project)
    return BudgetOut(
        **{name: counts[name] for name in _SPENDING_NOTHING},
        reviews=db.execute(select(func.count()).where(Review.project_id == project.id)).scalar_one(),
        total=project.budget,
        batch=project.batch,
        target_f1=project.target_f1,
        spent=project.spent,
        leased=leased,
        remaining=max(0, project.budget - project.spent - leased),
        over=max(0, project.spent - project.budget),
    )


def _training_error(db: Session, project: Project) -> str | None:
    ended = select(Job).filter_by(project_id=project.id, kind="train").where(Job.state.not_in(ACTIVE))
    latest = db.scalar(ended.order_by(Job.id.desc()).limit(1))
    return latest.error if latest and latest.state == "failed" else None


def _count_imagery(db: Session, project: Project) -> tuple[SceneCounts, TileCounts]:
    ready_in = [and_(Job.state == "succeeded", Scene.role == role) for role in ("pool", "evaluation")]
    scenes = [
        func.count().filter(kind) for kind in (*ready_in, Job.state.in_(ACTIVE), Job.state.in_(STOPPED))
    ]
    tiles = [
        func.coalesce(func.sum(count), 0)
        for count in (Scene.pool_tiles, Scene.evaluation_tiles, Scene.outside_tiles, Scene.tile_count)
    ]
    counts = select(*scenes, *tiles).select_from(Scene).join(Job)
    row = db.execute(counts.where(Scene.project_id == project.id, Scene.role != "archived")).one()
    pool, evaluation, ingesting, failed, pool_tiles, evaluation_tiles, outside, all_tiles = list(row)
    sampled = db.execute(select(func.count()).where(awaits_sample(project.id))).scalar_one()
    return (
        SceneCounts(pool=pool, evaluation=evaluation, ingesting=ingesting, failed=failed),
        TileCounts(
            pool=pool_tiles,
            evaluation=evaluation_tiles,
            excluded=all_tiles - pool_tiles - evaluation_tiles - outside,
            outside=outside,
            sampled=sampled,
        ),
    )
