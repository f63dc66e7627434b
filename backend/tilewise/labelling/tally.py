"""Counts over all of a project's labels, at the cost of only the latest few.

Labels are append-only and are stored under the project's lock, so their counts up to some id never change
while tiles keep their roles. The project's row holds those, and a reader adds the labels that came after.
"""

from collections import Counter
from typing import Any

from sqlalchemy import ColumnElement, and_, bindparam, func, select
from sqlalchemy.orm import Session, aliased

from tilewise.fields import MAX_ID
from tilewise.imagery.tables import Tile
from tilewise.labelling.tables import Edit, Label
from tilewise.projects.tables import Project
from tilewise.rounds.queue import IN_USE

KEPT_AT_ONCE = 100_000
"""Labels. Analysts wait for the project's lock while these are counted."""


def _standing(label: type[Label]) -> dict[str, ColumnElement[bool]]:
    """What a label counts as until the next revision replaces it."""
    answer = and_(label.revision.is_not(None), label.answer.not_in(["skipped", "partial"]))
    return {
        "imports": and_(answer, label.source == "import", Tile.role == "pool"),
        "suggestions": and_(answer, label.source == "machine", Tile.role == "pool"),
        "evaluation": and_(answer, label.source != "machine", Tile.role == "evaluation"),
        "by_analysts": and_(answer, label.source == "analyst", IN_USE),
        "by_reviewers": and_(answer, label.source == "reviewer", IN_USE),
    }


def _queries() -> list[Any]:
    count, replaced = func.count(), aliased(Label)
    helped = and_(Label.proposals > 0, Label.answer != "skipped")
    by_people = and_(Label.answer.not_in(["skipped", "partial"]), Label.source.in_(["analyst", "reviewer"]))
    of_labels = {
        "skips": count.filter(Label.conflict.is_(None), Label.answer == "skipped", ~Label.second_opinion),
        "corrections": count.filter(by_people, ~Label.spent, Label.revision > 1),
        "conflicts": count.filter(Label.conflict.is_not(None)),
        "second_opinions": count.filter(Label.second_opinion),
        "shown": func.coalesce(func.sum(Label.proposals).filter(helped), 0),
    } | {
        name: count.filter(new) - count.filter(_standing(replaced)[name])
        for name, new in _standing(Label).items()
    }
    labels = select(*(value.label(name) for name, value in of_labels.items())).select_from(Label).join(Tile)
    follows = and_(replaced.tile_id == Label.tile_id, replaced.revision == Label.revision - 1)
    edits = select(
        count.filter(Edit.origin == "proposal").label("unchanged"),
        count.filter(Edit.origin == "fixed_proposal").label("fixed"),
    )
    between = (Label.id > bindparam("after"), Label.id <= bindparam("through"))
    return [
        query.where(Label.project_id == bindparam("project_id"), *between)
        for query in (labels.outerjoin(replaced, follows), edits.join_from(Label, Edit).where(helped))
    ]


_QUERIES = _queries()


def counts(db: Session, *, project: Project, through: int = MAX_ID) -> Counter[str]:
    """Of the labels up to the id `through`."""
    found = Counter(project.tally)
    bounds = {"project_id": project.id, "after": found.pop("through", 0), "through": through}
    for query in _QUERIES:
        found.update(db.execute(query, bounds).one()._asdict())
    return found


def keep(db: Session, *, project: Project) -> None:
    """The caller holds the project's lock."""
    new = select(Label.id).where(Label.project_id == project.id, Label.id > project.tally.get("through", 0))
    if through := db.scalar(select(func.max(new.order_by(Label.id).limit(KEPT_AT_ONCE).subquery().c.id))):
        project.tally = {**counts(db, project=project, through=through), "through": through}
