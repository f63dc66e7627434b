"""The rank job: scan the tiles that can matter, pre-select, acquire, and fill the queue, with proposals."""

import numpy as np
from sqlalchemy import select, union
from sqlalchemy.orm import Session

from tilewise.database import now
from tilewise.imagery.tables import Scene, Tile
from tilewise.jobs.attempts import succeed
from tilewise.labelling import proposals
from tilewise.loop.policy import ranking_length
from tilewise.rounds import queue
from tilewise.rounds.tables import Lease, Round
from tilewise_worker.learning.rescanning import SCANNED_TO_A_PICK, Mask, before_ranking
from tilewise_worker.learning.strategies import needs_scan, rank
from tilewise_worker.tasks import scanning_rest
from tilewise_worker.tasks.proposing import propose
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scanning import Scanning

MOST_AWAITED_PICKS = 128
"""A longer ranking grows as the scan goes on, so that a large batch does not keep analysts waiting."""


def rank_pool(run: Run) -> None:
    scanning = Scanning(run, Scene.pool_tiles > 0)
    with run.reading() as (db, project):
        seed = project.seed_for(db.get_one(Round, run.attempt.arguments["round_id"]).number)
        candidates, labelled = _standing(db, scanning, project_id=project.id)
    count = ranking_length(project.batch)
    if needs_scan(project.strategy):
        rows = before_ranking(
            scanning.known,
            scanning.costs,
            candidates=candidates,
            labelled=labelled,
            others=scanning.inside & ~candidates & ~labelled,
            picks=min(count, MOST_AWAITED_PICKS),
            is_trained=scanning.model is not None,
            seed=seed,
        )
        scanning.scan(rows, run.stage("scanning"))
        with run.reading() as (db, _):  # afresh, since analysts have gone on labelling during the scan
            candidates, labelled = _standing(db, scanning, project_id=project.id)

    run.stage("choosing")
    pool = scanning.known.pool(
        candidates, labelled, batch=project.batch, scanned_only=needs_scan(project.strategy)
    )
    if (scanned := int(pool.candidates.sum())) < candidates.sum():
        count = min(count, max(scanned // SCANNED_TO_A_PICK, MOST_AWAITED_PICKS))
    picks = rank(project.strategy, pool, count=count, seed=seed)
    ranking = [(int(scanning.tiles.ids[pick.index]), pick.reason) for pick in picks]
    proposed = propose(run, [tile_id for tile_id, _ in ranking])

    with run.storing() as (db, project, job):
        queue.replace(db, project_id=project.id, ranking=ranking)
        proposals.replace(db, project_id=project.id, by_tile=proposed)
        ranked = db.get_one(Round, run.attempt.arguments["round_id"])
        ranked.ranked_at = ranked.ranked_at or now()
        if scanning.left:
            scanning_rest.request(db, project_id=project.id)
        later = candidates.sum() - pool.candidates.sum()
        summary = f"Chose {len(picks):,} of {pool.candidates.sum():,} tiles."
        succeed(job, summary=f"{summary} {later:,} more are being scanned." if later else summary)
    scanning.delete_outdated()


def _standing(db: Session, scanning: Scanning, *, project_id: int) -> tuple[Mask, Mask]:
    """The candidates, and the pool tiles that are labelled or about to be."""
    in_pool = scanning.tiles.roles == "pool"
    own = select(Tile.id).filter_by(project_id=project_id, role="pool")
    taken = union(own.filter_by(state="labelled"), select(Lease.tile_id).filter_by(project_id=project_id))
    labelled, skipped = (
        np.isin(scanning.tiles.ids, db.scalars(ids).all()) for ids in (taken, own.filter_by(state="skipped"))
    )
    return in_pool & ~labelled & ~skipped, in_pool & labelled
