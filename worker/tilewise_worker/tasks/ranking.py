"""The rank job: scan the pool, pre-select, acquire, and fill the queue, with proposals."""

import numpy as np
from sqlalchemy import select

from tilewise.database import now
from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene
from tilewise.jobs.attempts import succeed
from tilewise.labelling import proposals
from tilewise.loop.policy import ranking_length
from tilewise.rounds import queue
from tilewise.rounds.tables import Lease, Round
from tilewise_worker.learning.strategies import Pool, rank
from tilewise_worker.tasks.proposing import propose
from tilewise_worker.tasks.run import Run
from tilewise_worker.tasks.scanning import scan_scenes


def rank_pool(run: Run) -> None:
    scanned = scan_scenes(run, Scene.pool_tiles > 0)
    if scanned is None:
        return
    run.stage("choosing")
    with run.reading() as (db, project):  # afresh, since analysts have gone on labelling during the scan
        stored = tiles.join([tiles.load(db, scene_id=scene.id) for scene in scanned.scenes])
        leased = np.isin(stored.ids, db.scalars(select(Lease.tile_id).filter_by(project_id=project.id)).all())
        number = db.get_one(Round, run.attempt.arguments["round_id"]).number

    scan, in_pool = scanned.joined(), stored.roles == "pool"
    pool = Pool(
        scan=scan,
        candidates=in_pool & (stored.states == "unlabelled") & ~leased,
        labelled=in_pool & ((stored.states == "labelled") | leased),
        coverage=stored.coverage,
        batch=project.batch,
        has_model=bool(scan.response.any()),
    )
    picks = rank(project.strategy, pool, count=ranking_length(project.batch), seed=project.seed_for(number))
    ranking = [(int(stored.ids[pick.index]), pick.reason) for pick in picks]
    proposed = propose(run, [tile_id for tile_id, _ in ranking])

    with run.storing() as (db, project, job):
        queue.replace(db, project_id=project.id, ranking=ranking)
        proposals.replace(db, project_id=project.id, by_tile=proposed)
        ranked = db.get_one(Round, run.attempt.arguments["round_id"])
        ranked.ranked_at = ranked.ranked_at or now()
        project.scan_key = scanned.store.key
        succeed(job, summary=f"Chose {len(picks):,} of {pool.candidates.sum():,} tiles.")
    scanned.store.delete_others()
