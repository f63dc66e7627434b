"""Lists, a page at a time by key, so that a late page costs no more than the first."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypeVar

from fastapi import Depends, Query
from sqlalchemy import Select
from sqlalchemy.orm import Session

from tilewise.database import Row
from tilewise.fields import MAX_ID, Item, Page

Listed = TypeVar("Listed", bound=Row)


@dataclass(frozen=True)
class _Paging:
    after: Annotated[int | None, Query(ge=0, le=MAX_ID, description="The `next` of the page before.")] = None
    limit: Annotated[int, Query(ge=1, le=1000)] = 100

    def page(
        self,
        db: Session,
        rows: Select[Listed],
        describe: Callable[[Listed], Item],
        *,
        newest_first: bool = False,
    ) -> Page[Item]:
        return self.page_at_once(db, rows, partial(map, describe), newest_first=newest_first)

    def page_at_once(
        self,
        db: Session,
        rows: Select[Listed],
        describe_all: Callable[[Sequence[Listed]], Iterable[Item]],
        *,
        newest_first: bool = False,
    ) -> Page[Item]:
        key = rows.column_descriptions[0]["entity"].id
        if self.after is not None:
            rows = rows.where(key < self.after if newest_first else key > self.after)
        found = db.scalars(rows.order_by(key.desc() if newest_first else key).limit(self.limit + 1)).all()
        shown = found[: self.limit]
        return Page(items=list(describe_all(shown)), next=shown[-1].id if found[self.limit :] else None)


Paging = Annotated[_Paging, Depends()]
