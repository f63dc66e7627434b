"""Evaluation tiles that analysts are asked to label, and how much each label then counts."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import and_, exists, func, select, update
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError
from tilewise.evaluation.schemas import SampleIn
from tilewise.imagery import tiles
from tilewise.imagery.tables import Tile
from tilewise.jobs.queueing import enqueue
from tilewise.jobs.tables import Job
from tilewise.projects.tables import Project
from tilewise.rounds.queue import withdraw_unwanted

STRATA_ENDS = (0.05, 0.2, 1.0)
"""The highest-scoring 5% of tiles, the next 15% and the rest. Each gives a third of a sample."""


def request(db: Session, *, project: Project, request: SampleIn) -> Job:
    if not db.scalar(select(exists().where(Tile.project_id == project.id, Tile.role == "evaluation"))):
        raise ConflictError("No ground is held out yet. Hold some out first.")
    subject = "all tiles" if request.tiles is None else f"{request.tiles} tiles"
    return enqueue(db, project_id=project.id, kind="sample", subject=subject, arguments=request.model_dump())


def draw(scores: NDArray[np.float32], *, count: int, seed: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each tile's stratum, and the rows drawn. They take turns by stratum, so any prefix is a fair sample."""
    shuffled = np.random.default_rng(seed).permutation(len(scores))
    ends = np.ceil(np.array(STRATA_ENDS) * len(scores))
    strata = np.zeros(len(scores), np.intp)
    if len(np.unique(scores)) > 1 and count >= len(STRATA_ENDS):
        strata[np.argsort(-scores, kind="stable")] = np.searchsorted(
            ends, np.arange(len(scores)), side="right"
        )
    turns = np.empty(len(scores), np.intp)
    for stratum in range(len(STRATA_ENDS)):
        members = shuffled[strata[shuffled] == stratum]
        turns[members] = np.arange(len(members))
    return strata, np.lexsort((strata, turns))[:count]


def replace(
    db: Session,
    *,
    project: Project,
    ids: NDArray[np.int64],
    strata: NDArray[np.intp],
    drawn: NDArray[np.intp],
) -> None:
    """`ids` are the tiles that the sample stands for. Those labelled before it stand only for themselves."""
    earlier = (
        update(Tile).filter_by(project_id=project.id, role="evaluation").where(Tile.stratum.is_not(None))
    )
    if len(drawn):
        db.execute(earlier.values(stratum=None, sample_position=None))
        for stratum in np.unique(strata).tolist():
            tiles.set_values(db, ids[strata == stratum].tolist(), stratum=stratum)
        positions = enumerate(ids[drawn].tolist())
        db.execute(
            update(Tile), [{"id": tile_id, "sample_position": position} for position, tile_id in positions]
        )
    else:  # the labels so far keep their weights
        db.execute(earlier.where(Tile.state == "unlabelled").values(sample_position=None))
    withdraw_unwanted(db, project_id=project.id)


def stratum_weights(db: Session, *, project_id: int) -> Mapping[int | None, float]:
    """How many tiles a sampled label stands for: its own, and its share of the stratum's unlabelled ones."""
    answers = func.count().filter(and_(Tile.state == "labelled", Tile.sample_position.is_not(None)))
    unknown = func.count().filter(Tile.state == "unlabelled")
    in_strata = select(Tile.stratum, answers, unknown).filter_by(project_id=project_id, role="evaluation")
    rows = db.execute(in_strata.where(Tile.stratum.is_not(None)).group_by(Tile.stratum))
    return {stratum: 1 + unlabelled / labelled for stratum, labelled, unlabelled in rows if labelled}
