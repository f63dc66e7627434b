"""The live model's outlines for the tiles in the queue. They become objects only through a label."""

from collections.abc import Mapping, Sequence

from shapely import MultiPolygon
from sqlalchemy import delete, exists, func, or_, select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Tile
from tilewise.labelling.objects import DUPLICATE_OVERLAP, overlap
from tilewise.labelling.schemas import ProposalCounts
from tilewise.labelling.tables import Edit, Label, Proposal, SceneObject
from tilewise.rounds.tables import Lease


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


def for_tile(db: Session, *, tile: Tile, drawn: Sequence[SceneObject]) -> list[Proposal]:
    """None for an evaluation tile, whose label must owe nothing to the model that it measures."""
    if tile.role != "pool" or tile.answered:
        return []
    return [
        proposal
        for proposal in db.scalars(select(Proposal).filter_by(tile_id=tile.id).order_by(Proposal.id))
        if all(overlap(proposal.outline, one.outline) <= DUPLICATE_OVERLAP for one in drawn)
    ]


def count(db: Session, *, project_id: int) -> ProposalCounts:
    helped = (Label.project_id == project_id, Label.proposals > 0, Label.answer != "skipped")
    shown = db.scalar(select(func.sum(Label.proposals)).where(*helped))
    accepted = (func.count().filter(Edit.origin == origin) for origin in ("proposal", "fixed_proposal"))
    unchanged, fixed = list(db.execute(select(*accepted).select_from(Edit).join(Label).where(*helped)).one())
    return ProposalCounts(shown=shown or 0, unchanged=unchanged, fixed=fixed)
