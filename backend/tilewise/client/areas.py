from collections.abc import Iterator

from tilewise.areas.schemas import AreaIn, AreaOut, AreasFromFile
from tilewise.client.connection import Resource


class Areas(Resource):
    def all(self) -> Iterator[AreaOut]:
        return self._api.every(AreaOut, "/areas")

    def add(self, area: AreaIn) -> AreaOut:
        return self._api.ask(AreaOut, "POST", "/areas", area)

    def add_from_file(self, request: AreasFromFile) -> list[AreaOut]:
        return self._api.ask(list[AreaOut], "POST", "/areas/imports", request)

    def remove(self, area_id: int) -> None:
        self._api.tell("DELETE", f"/areas/{area_id}")
