"""What is sent to show tiles. Several are described together, in as few queries as one."""

from collections.abc import Sequence

from sqlalchemy import and_
from sqlalchemy.orm import Session

from tilewise.imagery import pictures
from tilewise.imagery.schemas import TileOut
from tilewise.imagery.tables import Tile
from tilewise.labelling import labels, objects, proposals
from tilewise.labelling.schemas import CurrentLabel, ObjectOut, ProposalOut
from tilewise.labelling.tables import Proposal, SceneObject
from tilewise.loop.schemas import LeaseOut, TileView
from tilewise.projects.tables import Project
from tilewise.review import blinds, cases, referrals
from tilewise.review.schemas import ReviewOut
from tilewise.rounds.tables import Lease

LEAST_SURROUNDINGS = 256


def of_tiles(
    db: Session, *, project: Project, tiles: Sequence[Tile], blind_for: int | None
) -> list[TileView]:
    """Without the objects of the tiles nearby that `blind_for` is asked about."""
    drawn: dict[int, list[SceneObject]] = {}
    proposed: dict[int, list[Proposal]] = {}
    if project.kind == "objects" and tiles:
        margin = max(project.tile_size, LEAST_SURROUNDINGS)
        drawn = objects.around_each(db, tiles=tiles, margin=margin)
        for tile in tiles if project.second_opinion_share else []:
            reach = margin + project.tile_size
            near = and_(Tile.scene_id == tile.scene_id, Tile.y.between(tile.y - reach, tile.y + reach))
            hidden = blinds.hidden_tiles(db, project=project, user_id=blind_for, among=near)
            drawn[tile.id] = blinds.visible(drawn[tile.id], hidden, on=tile)
        proposed = proposals.for_each(db, tiles=tiles, drawn=drawn)
    return [_view(db, tile, drawn.get(tile.id, []), proposed.get(tile.id, [])) for tile in tiles]


def of_leases(
    db: Session, *, project: Project, leases: Sequence[Lease], blind_for: int | None
) -> list[LeaseOut]:
    shown = [lease.tile for lease in leases if lease.purpose != "second_opinion"]
    views = dict(zip(shown, of_tiles(db, project=project, tiles=shown, blind_for=blind_for), strict=True))
    return [_describe(db, lease, views.get(lease.tile) or _blind_view(db, lease.tile)) for lease in leases]


def _view(db: Session, tile: Tile, drawn: Sequence[SceneObject], proposed: Sequence[Proposal]) -> TileView:
    current = labels.current_label(db, tile=tile)
    return TileView(
        tile=TileOut.model_validate(tile),
        scene=pictures.stored_view(db, tile.scene_id),
        objects=[ObjectOut.model_validate(one) for one in drawn],
        proposals=[ProposalOut.model_validate(one) for one in proposed],
        label=CurrentLabel.model_validate(current) if current and current.answer != "partial" else None,
    )


def _blind_view(db: Session, tile: Tile) -> TileView:
    """Not even the neighbours' objects, some of which the first analyst may have drawn."""
    untouched = TileOut.model_validate(tile).model_copy(update={"state": "unlabelled", "revision": 0})
    scene = pictures.stored_view(db, tile.scene_id)
    return TileView(tile=untouched, scene=scene, objects=[], proposals=[], label=None)


def _describe(db: Session, lease: Lease, view: TileView) -> LeaseOut:
    reason, case, sent_back = lease.reason, None, None
    if lease.purpose == "review":
        case, reason = cases.describe(db, tile=lease.tile)
    if lease.purpose == "sent_back" or (case and case.cause):
        sent_back = referrals.last_sending_back(db, tile=lease.tile)
    return LeaseOut(
        **dict(view),
        id=lease.id,
        reason=reason,
        expires_at=lease.expires_at,
        purpose=lease.purpose,
        sent_back=ReviewOut.model_validate(sent_back) if sent_back else None,
        case=case,
    )
