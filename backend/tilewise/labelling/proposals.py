"""The live model's outlines for the tiles in the queue. They become objects only through a label."""

from collections.abc import Mapping, Sequence

from shapely import MultiPolygon
from sqlalchemy import bindparam, delete, exists, or_, select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Tile
from tilewise.labelling.objects import DUPLICATE_OVERLAP, overlap
from tilewise.labelling.tables import Proposal, SceneObject
from tilewise.rounds.tables import Lease

_OF_TILES = select(Proposal).where(Proposal.tile_id.in_(bindparam("tile_ids"))).order_by(Proposal.id)


def replace(
    db: Session, *, project_id: int, by_tile: Mapping[int, Sequence[tuple[str, MultiPolygon]]]
) -> None:
    """Takes class names and outlines. A leased tile keeps its own, since an analyst is about to see them."""
    leased = exists().where(Lease.tile_id == Proposal.tile_id)
    outdated = or_(~leased, Proposal.tile_id.in_(by_tile))
    db.execute(delete(Proposal).where(Proposal.project_id == project_id, outdated))
    db.add_all(
        Proposal(project_id=project_id, tile_id=tile_id, class_name=name, outline=outline)
        for tile_id, outlines in by_tile.items()
        for name, outline in outlines
    )


def for_each(
    db: Session, *, tiles: Sequence[Tile], drawn: Mapping[int, Sequence[SceneObject]]
) -> dict[int, list[Proposal]]:
    """By tile id. None for an evaluation tile, whose label must owe nothing to the model that it measures."""
    found: dict[int, list[Proposal]] = {tile.id: [] for tile in tiles}
    wanted = [tile.id for tile in tiles if tile.role == "pool" and not tile.answered]
    for proposal in db.scalars(_OF_TILES, {"tile_ids": wanted}):
        if all(
            overlap(proposal.outline, one.outline) <= DUPLICATE_OVERLAP for one in drawn[proposal.tile_id]
        ):
            found[proposal.tile_id].append(proposal)
    return found
