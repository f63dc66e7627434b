from collections.abc import Iterator
from datetime import datetime

from tilewise.client.connection import Resource
from tilewise.loop.schemas import LeaseIn, QueueOut, ReviewReceipt
from tilewise.review.schemas import QualityOut, ReviewIn, ReviewOut, ThroughputOut


class Reviews(Resource):
    def all(self, *, tile_id: int | None = None) -> Iterator[ReviewOut]:
        """Newest first."""
        return self._api.every(ReviewOut, "/reviews", tile_id=tile_id)

    def lease(self, count: int = 1) -> QueueOut:
        """The tiles that the caller holds for review, topped up to `count`."""
        return self._api.ask(QueueOut, "POST", "/reviews/leases", LeaseIn(count=count))

    def release(self) -> None:
        self._api.tell("DELETE", "/reviews/leases")

    def submit(self, review: ReviewIn, *, lease: int = 0) -> ReviewReceipt:
        """Safe to repeat. `lease` also tops the caller's leases up."""
        return self._api.ask(ReviewReceipt, "POST", "/reviews", review, lease=lease)

    def quality(self) -> QualityOut:
        return self._api.ask(QualityOut, "GET", "/quality")

    def throughput(
        self, *, since: datetime | None = None, until: datetime | None = None
    ) -> list[ThroughputOut]:
        period = {"since": since and since.isoformat(), "until": until and until.isoformat()}
        return self._api.ask(list[ThroughputOut], "GET", "/throughput", None, **period)
