"""Whose answer stands."""

from typing import get_args

from tilewise.imagery.tables import Tile
from tilewise.labelling.tables import Label
from tilewise.labelling.terms import Conflict, LabelSource
from tilewise.projects.terms import Role

_WEAKEST_FIRST = get_args(LabelSource)


def outranks(source: LabelSource, other: LabelSource) -> bool:
    return _WEAKEST_FIRST.index(source) > _WEAKEST_FIRST.index(other)


def conflict(tile: Tile, label: Label, current: Label | None) -> Conflict | None:
    """Why a label may not replace its tile's current one."""
    if current is None or not tile.answered:
        return None  # a tile that was only skipped has no answer to protect
    if current.source == "machine" and label.source != "machine":
        return None  # a suggestion yields even to someone who never saw it
    if label.based_on != tile.revision:
        return "stale"
    is_doubt = label.answer == "skipped" != current.answer
    if is_doubt and label.source != "reviewer" and not _is_own(current, label.source, label.user_id):
        return "outranked"  # one analyst's doubt does not undo another's answer
    return "outranked" if outranks(current.source, label.source) else None


def source_of(role: Role, user_id: int, current: Label | None) -> LabelSource:
    """A reviewer who works through the queue is an analyst; one who corrects someone else's answer is not."""
    if role == "analyst" or current is None or (current.answer == "skipped" and current.source != "reviewer"):
        return "analyst"
    return "analyst" if _is_own(current, "analyst", user_id) else "reviewer"


def _is_own(label: Label, source: LabelSource, user_id: int | None) -> bool:
    return (label.source, label.user_id) == (source, user_id)
