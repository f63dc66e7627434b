"""What waits for review, and how far analysts agree."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased

from tilewise.accounts.tables import User
from tilewise.imagery.tables import Tile
from tilewise.labelling.tables import Label
from tilewise.projects.tables import Project
from tilewise.review import agreement, opinions, share
from tilewise.review.agreement import Counts
from tilewise.review.schemas import Agreement, AnalystAgreement, Backlog, QualityOut
from tilewise.review.tables import Referral, SecondOpinion
from tilewise.rounds.queue import HAS_LABEL


def quality(db: Session, *, project: Project) -> QualityOut:
    first, second = aliased(Label), aliased(Label)
    counts = (SecondOpinion.in_first, SecondOpinion.in_second, SecondOpinion.in_both)
    rows = select(first.user_id, second.user_id, *counts).select_from(SecondOpinion)
    rows = rows.join(first, SecondOpinion.first_id == first.id).join(
        second, SecondOpinion.second_id == second.id
    )
    overall, by_user = [], defaultdict(list)
    for one, other, *compared in db.execute(
        rows.where(SecondOpinion.project_id == project.id, SecondOpinion.in_both.is_not(None))
    ):
        tile = Counts(*(count or 0 for count in compared))
        overall.append(tile)
        by_user[one].append(tile)
        by_user[other].append(Counts(tile.in_second, tile.in_first, tile.in_both))
    users = db.scalars(select(User).where(User.id.in_(by_user)).order_by(User.folded_name))
    return QualityOut(
        backlog=_backlog(db, project),
        agreement=_agreement(overall),
        analysts=[
            AnalystAgreement(user_name=user.name, **dict(_agreement(by_user[user.id]))) for user in users
        ],
    )


def _agreement(tiles: Sequence[Counts]) -> Agreement:
    return Agreement(
        tiles=len(tiles),
        agreed=sum(tile.agreed for tile in tiles),
        kappa=agreement.kappa(tiles),
        f1=agreement.f1(tiles),
        **{name: sum(getattr(tile, name) for tile in tiles) for name in Counts._fields},
    )


def _backlog(db: Session, project: Project) -> Backlog:
    causes = Counter(
        db.scalars(select(Referral.cause).filter_by(project_id=project.id).join(Tile).where(HAS_LABEL))
    )
    unanswered = select(func.count(SecondOpinion.id)).filter_by(project_id=project.id, second_id=None)
    asked = db.execute(unanswered.join(Tile).where(opinions.STILL_ASKED)).scalar_one()
    return Backlog(
        share=share.left(db, project=project),
        conflicts=causes["conflict"],
        disagreements=causes["disagreement"],
        revised=causes["revised"],
        sent_back=causes["sent_back"],
        second_opinions=asked if project.second_opinion_share else 0,
    )
