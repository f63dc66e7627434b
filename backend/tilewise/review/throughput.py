"""How much each person did in a period, and what reviewers made of it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from statistics import median

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from tilewise.accounts.tables import User
from tilewise.errors import InvalidInputError
from tilewise.labelling.tables import Label
from tilewise.review.schemas import ThroughputOut
from tilewise.review.tables import Review


@dataclass
class _Work:
    counts: Counter[str] = field(default_factory=Counter)
    labelled: set[int] = field(default_factory=set)
    # Tiles whose answers came with a time. A script's may not, and must not raise the rate.
    timed: set[int] = field(default_factory=set)
    answer_seconds: list[float] = field(default_factory=list)
    seconds: float = 0

    def describe(self, user: User) -> ThroughputOut:
        counted = ("skips", "second_opinions", "reviews", "accepted", "corrected", "sent_back")
        hours = self.seconds / 3600
        return ThroughputOut(
            user_name=user.name,
            labels=len(self.labelled),
            hours=hours,
            median_seconds=median(self.answer_seconds) if self.answer_seconds else None,
            per_hour=len(self.timed) / hours if hours > 1e-9 else None,
            **{name: self.counts[name] for name in counted},
        )


def throughput(
    db: Session, *, project_id: int, since: datetime | None, until: datetime | None
) -> list[ThroughputOut]:
    if since and until and since >= until:
        raise InvalidInputError("The period ends before it begins. Give a `since` that is before `until`.")

    def within(table: type[Label | Review]) -> list[ColumnElement[bool]]:
        after, before = (
            [table.created_at >= since] if since else [],
            [table.created_at < until] if until else [],
        )
        return [table.project_id == project_id, *after, *before]

    work: defaultdict[int | None, _Work] = defaultdict(_Work)
    labels = select(Label.user_id, Label.tile_id, Label.answer, Label.second_opinion, Label.seconds)
    rows = db.connection().execute(labels.where(Label.source == "analyst", *within(Label)))
    for user_id, tile_id, answer, is_opinion, seconds in chain.from_iterable(rows.partitions(1000)):
        own = work[user_id]
        own.seconds += seconds or 0
        if answer == "skipped":
            own.counts["skips"] += 1
            continue
        if is_opinion:
            own.counts["second_opinions"] += 1
        else:
            own.labelled.add(tile_id)
        if seconds is not None:
            own.timed.add(tile_id)
            own.answer_seconds.append(seconds)

    reviews = select(
        Review.user_id, Review.verdict, Review.applied, Review.rival_id, Label.id, Label.user_id, Label.source
    )
    for reviewer, verdict, applied, rival_id, label_id, author, source in db.connection().execute(
        reviews.join(Review.label).where(*within(Review))
    ):
        work[reviewer].counts["reviews"] += 1
        if applied and source == "analyst":
            # To take a label's own conflicting edits is to side with its analyst.
            taken = "accepted" if rival_id == label_id else "corrected"
            work[author].counts[taken if verdict == "taken" else verdict] += 1

    users = db.scalars(select(User).where(User.id.in_(work)).order_by(User.folded_name))
    return [work[user.id].describe(user) for user in users]
