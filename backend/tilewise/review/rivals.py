"""A kept answer set against a tile's objects, and the edits that would put it in their place."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tilewise.imagery.tables import Tile
from tilewise.labelling import objects
from tilewise.labelling.batches import Change
from tilewise.labelling.tables import Edit, Label, SceneObject
from tilewise.review.agreement import Matching, Shape, match


def match_in(tile: Tile, first: Sequence[Shape], second: Sequence[Shape]) -> Matching:
    return match(first, second, bounds=(tile.x, tile.y, tile.x + tile.width, tile.y + tile.height))


def drawn_by(opinion: Label) -> list[Change]:
    return [_change(edit.object_id, 0, edit) for edit in opinion.edits if edit.outline is not None]


def changes_to_take(db: Session, *, tile: Tile, rival: Label) -> list[Change]:
    """Each names the revision that its object has now."""
    if rival.answer != "outlined":
        return []
    if rival.second_opinion:
        standing = [one for one in objects.around(db, tile=tile, margin=0) if one.class_name in rival.classes]
        return _redrawing(tile, standing, drawn_by(rival))
    wanted = {} if rival.applied else _as_it_was(db, tile, revision=rival.based_on)
    wanted |= {edit.object_id: edit for edit in rival.edits if edit.outcome == "conflict"}
    changes = []
    for object_id, edit in wanted.items():
        existing = db.get(SceneObject, (tile.scene_id, object_id))
        if edit is not None and edit.outline is not None:
            changes.append(_change(object_id, existing.revision if existing else 0, edit))
        elif existing and not existing.removed:
            changes.append(_removal(existing))
    return changes


def version_of(db: Session, *, tile: Tile, rival: Label, changes: Sequence[Change]) -> list[Shape]:
    """The objects that the rival stands for."""
    if rival.second_opinion or rival.answer != "outlined":
        return [*drawn_by(rival)]
    changed = {change.object_id for change in changes}
    kept = [one for one in objects.around(db, tile=tile, margin=0) if one.id not in changed]
    return [*kept, *(change for change in changes if change.outline is not None)]


def _redrawing(tile: Tile, standing: Sequence[SceneObject], drawn: Sequence[Change]) -> list[Change]:
    """An object that both drew keeps its id."""
    pairs, only_standing, only_drawn = match_in(tile, standing, drawn)
    return [
        *(_change(standing[ours].id, standing[ours].revision, drawn[theirs]) for ours, theirs in pairs),
        *(_removal(standing[place]) for place in only_standing),
        *(drawn[place] for place in only_drawn),
    ]


def _as_it_was(db: Session, tile: Tile, *, revision: int) -> dict[UUID, Edit | None]:
    """For each object that the tile's later labels touched, its last edit before them, if it had one."""
    applied = select(Edit).join(Label).where(Edit.outcome.in_(["added", "changed", "removed"]))
    later = db.scalars(applied.where(Label.tile_id == tile.id, Label.revision > revision)).all()
    before: dict[UUID, Edit | None] = {edit.object_id: None for edit in later}
    if any(edit.outcome != "added" for edit in later):
        earlier = applied.join(Tile).where(Tile.scene_id == tile.scene_id, Edit.object_id.in_(before))
        earlier = earlier.where(Edit.label_id < min(edit.label_id for edit in later))
        before |= {edit.object_id: edit for edit in db.scalars(earlier.order_by(Edit.id))}
    return before


def _change(object_id: UUID, revision: int, to: Shape) -> Change:
    return Change(object_id, revision, to.class_name, to.outline, to.is_box)


def _removal(one: SceneObject) -> Change:
    return Change(one.id, one.revision, one.class_name, None, one.is_box)
