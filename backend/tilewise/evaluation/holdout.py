"""Choosing ground to hold out: whole sites, or blocks where there are few."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.errors import ConflictError
from tilewise.evaluation.schemas import HoldoutIn, HoldoutOut
from tilewise.imagery import ground, tiles
from tilewise.imagery.tables import Scene, Tile
from tilewise.projects.tables import Project
from tilewise.raster import overlap

ENOUGH_SITES = 8
BLOCKS = 4
"""About how many are cut. More would spread the evaluation, but lose more pool to their buffers."""


def hold_out(db: Session, *, project: Project, request: HoldoutIn) -> HoldoutOut:
    """Adds to what is held out already, and keeps clear of labelled tiles."""
    scenes = db.scalars(
        select(Scene).filter_by(project_id=project.id).where(Scene.pool_tiles > 0).order_by(Scene.id)
    )
    by_site: dict[str | int, list[Scene]] = defaultdict(list)
    for scene in scenes:
        by_site[scene.site or scene.id].append(scene)
    sites = list(by_site.values())
    wanted = request.share * sum(scene.pool_tiles for site in sites for scene in site)
    chance = random.Random(request.seed)

    whole = _hold_sites(db, project, sites, wanted, chance) if len(sites) >= ENOUGH_SITES else 0
    blocks = 0 if whole else _hold_blocks(db, project, sites, request.share, chance)
    if not whole and not blocks:
        raise ConflictError(
            "No ground can be held out: the pool is too small, or labelled all over, or its sites have "
            "several dates and no georeferencing. Add scenes, or hold some out by name."
        )
    return HoldoutOut(sites=whole, blocks=blocks)


def _hold_sites(
    db: Session, project: Project, sites: Sequence[list[Scene]], wanted: float, chance: random.Random
) -> int:
    labelled = set(
        db.scalars(select(Tile.scene_id).filter_by(project_id=project.id, answered=True).distinct())
    )
    held = 0
    for site in chance.sample(sites, len(sites)):
        size = sum(scene.pool_tiles for scene in site)
        if size / 2 <= wanted and labelled.isdisjoint(scene.id for scene in site):
            ground.set_role(db, project=project, scene=site[0], role="evaluation")
            held, wanted = held + 1, wanted - size
    return held


def _hold_blocks(
    db: Session, project: Project, sites: Sequence[list[Scene]], share: float, chance: random.Random
) -> int:
    """From one date of each site. The same ground on its other dates is excluded."""
    scenes = [
        site[0] for site in sites if len(site) == 1 or all(scene.raster.georeferenced for scene in site)
    ]
    wanted = share * sum(scene.pool_tiles for scene in scenes)
    side = project.tile_size * max(1, round(math.sqrt(wanted / BLOCKS)))
    candidates = [(scene, *block) for scene in scenes for block in _free_blocks(db, scene, side)]
    cut: list[Scene] = []
    for scene, block, size in chance.sample(candidates, len(candidates)):
        if size / 2 <= wanted:
            scene.blocks = [*scene.blocks, block]
            cut.append(scene)
            wanted -= size
    ground.settle(db, project=project, moved=cut)
    return len(cut)


def _free_blocks(db: Session, scene: Scene, side: int) -> list[tuple[list[int], int]]:
    """Each block's window and its number of pool tiles."""
    stored = tiles.load(db, scene_id=scene.id)
    corners, sizes = np.unique(
        stored.windows[stored.roles == "pool", :2] // side * side, axis=0, return_counts=True
    )
    blocks = np.hstack([corners, np.minimum([scene.raster.width, scene.raster.height] - corners, side)])
    used = stored.windows[(stored.states == "labelled") | stored.trained_on]
    free = ~overlap.touching_in_pixels(overlap.widen(blocks, ground.BUFFER), used)
    return list(zip(blocks[free].tolist(), sizes[free].tolist(), strict=True))
