from collections.abc import Iterator

from tilewise.client.connection import Resource
from tilewise.imagery.schemas import TileOut
from tilewise.imagery.terms import TileRole, TileState
from tilewise.jobs.schemas import JobOut
from tilewise.labelling.schemas import LabelIn, LabelOut, OutliningIn, OutliningOut, SuggestionsIn
from tilewise.loop.schemas import LeaseIn, QueueOut, SubmissionOut, TileView


class Labels(Resource):
    def all(self, *, tile_id: int | None = None) -> Iterator[LabelOut]:
        """Every revision and conflict, oldest first."""
        return self._api.every(LabelOut, "/labels", tile_id=tile_id)

    def tiles(
        self, *, scene_id: int | None = None, role: TileRole | None = None, state: TileState | None = None
    ) -> Iterator[TileOut]:
        return self._api.every(TileOut, "/tiles", scene_id=scene_id, role=role, state=state)

    def view(self, tile_id: int) -> TileView:
        return self._api.ask(TileView, "GET", f"/tiles/{tile_id}")

    def lease(self, count: int = 1) -> QueueOut:
        """The tiles that the caller holds, topped up to `count`."""
        return self._api.ask(QueueOut, "POST", "/leases", LeaseIn(count=count))

    def release(self) -> None:
        self._api.tell("DELETE", "/leases")

    def submit(self, label: LabelIn, *, lease: int = 0) -> SubmissionOut:
        """Safe to repeat. `lease` also tops the caller's leases up."""
        return self._api.ask(SubmissionOut, "POST", "/labels", label, lease=lease)

    def suggest(self, request: SuggestionsIn) -> JobOut:
        return self._api.ask(JobOut, "POST", "/suggestions", request)

    def queue_outlining(self, request: OutliningIn) -> OutliningOut:
        return self._api.ask(OutliningOut, "PUT", "/outlining", request)

    def stop_outlining(self) -> None:
        self._api.tell("DELETE", "/outlining")
