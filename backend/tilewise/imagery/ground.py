"""Keeps evaluation ground and training ground apart. The caller holds the project's lock.

Scenes and blocks are what an admin holds out; each tile's role follows from them.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby

import numpy as np
from sqlalchemy import ColumnElement, false, func, or_, select
from sqlalchemy.orm import Session

from tilewise.areas.reach import Atlas
from tilewise.errors import ConflictError
from tilewise.imagery import tiles
from tilewise.imagery.tables import Scene
from tilewise.imagery.terms import SceneRole
from tilewise.projects.lifecycle import request_training
from tilewise.projects.tables import Project
from tilewise.raster import overlap
from tilewise.rounds.queue import withdraw_unwanted

BUFFER = 64
"""Pool tiles within this many pixels of held-out ground are excluded too: a model sees around a tile."""
SAME_SITE_OVERLAP = 0.5
TILES_AT_ONCE = 50_000


def set_role(db: Session, *, project: Project, scene: Scene, role: SceneRole) -> None:
    """A scene's whole site goes with it into evaluation or the pool.

    Their blocks are dropped, unless the scene only goes to the archive or comes back from it.
    """
    followers = (
        [] if role == "archived" else [other for other in _on_site(db, scene) if other.role != "archived"]
    )
    keeps_blocks = role != "evaluation" and "archived" in (role, scene.role)
    moved = {other for other in (scene, *followers) if other.role != role or other.blocks}
    for other in moved:
        other.role, other.blocks = role, other.blocks if keeps_blocks else []
    settle(db, project=project, moved=moved)


def set_site(db: Session, *, project: Project, scene: Scene, site: str) -> None:
    former = _neighbours(db, scene)
    scene.site = site
    if scene.description:  # or else `place` is still to come
        _follow_site(db, project, scene)
        settle(db, project=project, moved=[scene, *former])


def place(db: Session, *, project: Project, scene: Scene) -> None:
    """Find a newly ingested scene its site, and clear its ground if it is held out."""
    if scene.raster.georeferenced:
        centre, scene.radius = overlap.bounding_ball(scene.raster, margin=BUFFER)
        scene.centre_x, scene.centre_y, scene.centre_z = centre.tolist()
        if scene.site is None:
            nearby = _neighbours(db, scene)
            twins = (o for o in nearby if overlap.shared_share(scene.raster, o.raster) > SAME_SITE_OVERLAP)
            scene.site = next((twin.site for twin in twins), scene.name)
    _follow_site(db, project, scene)
    if scene.role == "evaluation":
        settle(db, project=project, moved=[scene])


def settle(db: Session, *, project: Project, moved: Iterable[Scene]) -> None:
    """Give their roles to the tiles of some scenes, and of all that share ground with them."""
    affected = {other for scene in moved for other in (scene, *_neighbours(db, scene)) if other.tile_count}
    atlas = Atlas.of_project(db, project.id)

    def roles_of(scene: Scene, stored: tiles.TileArrays) -> tiles.Roles:
        if any_held_out(db, scene, stored.windows[stored.trained_on]):
            raise ConflictError(
                f"A model has trained on this ground in {scene.name}, so it cannot evaluate. "
                "Hold out other ground."
            )
        return tile_roles(db, scene, stored.windows, atlas)

    _assign(db, project, affected, roles_of)


def follow_areas(db: Session, *, project: Project, scenes: Iterable[Scene]) -> None:
    """After a change of areas alone, which leaves the role of a tile that stays inside them as it is."""
    atlas = Atlas.of_project(db, project.id)

    def roles_of(scene: Scene, stored: tiles.TileArrays) -> tiles.Roles:
        outside = atlas.reach(scene.raster, scene.id).outside(stored.windows)
        returning = (~outside & (stored.roles == "outside")).any()
        return np.where(
            outside, "outside", _by_ground(db, scene, stored.windows) if returning else stored.roles
        )

    _assign(db, project, (scene for scene in scenes if scene.role != "archived"), roles_of)


def _assign(
    db: Session,
    project: Project,
    scenes: Iterable[Scene],
    roles_of: Callable[[Scene, tiles.TileArrays], tiles.Roles],
) -> None:
    ordered = sorted(scenes, key=lambda scene: scene.id)
    turns = (total // TILES_AT_ONCE for total in accumulate(scene.tile_count for scene in ordered))
    for _, turn in groupby(zip(turns, ordered, strict=True), key=lambda pair: pair[0]):
        some = [scene for _, scene in turn]
        each = tiles.load_each(db, scene_ids=[scene.id for scene in some])
        by_scene = list(map(roles_of, some, each))
        stored, roles = tiles.join(each), np.concatenate(by_scene)
        changed = roles != stored.roles
        for role in set(roles[changed].tolist()):
            ids = stored.ids[changed & (roles == role)].tolist()
            tiles.set_values(db, ids, role=role, stratum=None, sample_position=None)
        for scene, own in zip(some, by_scene, strict=True):
            tiles.count_roles(scene, own)
        if changed.any():
            project.ranking_stale, project.tally = True, {}
        if (stored.states[changed] == "labelled").any():
            request_training(project, trigger="scenes moved")
    withdraw_unwanted(db, project_id=project.id)


def tile_roles(db: Session, scene: Scene, windows: overlap.Windows, atlas: Atlas) -> tiles.Roles:
    if scene.role == "archived":
        return np.full(len(windows), "archived")
    outside = atlas.reach(scene.raster, scene.id).outside(windows)
    return np.where(outside, "outside", _by_ground(db, scene, windows))


def any_held_out(db: Session, scene: Scene, windows: overlap.Windows) -> bool:
    """Whether any lies on or beside held-out ground, even if its scene is archived."""
    return len(windows) > 0 and bool((_by_ground(db, scene, windows) != "pool").any())


def _follow_site(db: Session, project: Project, scene: Scene) -> None:
    """Only ingested scenes lead, so that a file which fails moves nothing."""
    site = _on_site(db, scene)
    if scene.role != "archived" and any(other.role == "evaluation" and other.description for other in site):
        set_role(db, project=project, scene=scene, role="evaluation")


def _by_ground(db: Session, scene: Scene, windows: overlap.Windows) -> tiles.Roles:
    if scene.role == "evaluation":
        return np.full(len(windows), "evaluation")
    blocks, buffered = np.array(scene.blocks, np.int64).reshape(-1, 4), overlap.widen(windows, BUFFER)
    excluded = overlap.touching_in_pixels(buffered, blocks)
    holds_out = or_(Scene.role == "evaluation", func.json_array_length(Scene.blocks) > 0)
    for other in _neighbours(db, scene, holds_out):
        comparable = scene.raster.georeferenced and other.raster.georeferenced
        if other.site == scene.site and (other.role == "evaluation" or not comparable):
            excluded[:] = True
        else:
            held_out = np.array(other.blocks) if other.blocks else overlap.whole(other.raster)
            excluded |= overlap.touching_on_ground(buffered, scene.raster, held_out, other.raster)
    return np.where(
        overlap.touching_in_pixels(windows, blocks), "evaluation", np.where(excluded, "excluded", "pool")
    )


def _on_site(db: Session, scene: Scene) -> Sequence[Scene]:
    if scene.site is None:
        return [scene]
    return db.scalars(select(Scene).filter_by(project_id=scene.project_id, site=scene.site)).all()


def _neighbours(db: Session, scene: Scene, *conditions: ColumnElement[bool]) -> Sequence[Scene]:
    """The other ingested scenes that are of its site, or may lie on its ground."""
    related = Scene.site == scene.site if scene.site else false()
    if scene.radius is not None:
        x, y, z = (
            Scene.centre_x - scene.centre_x,
            Scene.centre_y - scene.centre_y,
            Scene.centre_z - scene.centre_z,
        )
        reach = Scene.radius + scene.radius
        related = or_(related, x * x + y * y + z * z <= reach * reach)
    others = select(Scene).filter_by(project_id=scene.project_id).where(Scene.id != scene.id)
    return db.scalars(
        others.where(Scene.description.is_not(None), related, *conditions).order_by(Scene.id)
    ).all()
