from pathlib import Path

from tilewise.client.connection import Resource


class Exports(Resource):
    def geojson(self, destination: Path, *, layer: str | None = None) -> None:
        self._api.download("/labels.geojson", destination, layer=layer)
