from pydantic import Field

from tilewise.exports.terms import Format, Layer
from tilewise.fields import Input, Name


class ExportIn(Input):
    format: Format
    layer: Layer | None = Field(
        default=None,
        description="For GeoJSON and CSV. By default `objects` for the GeoJSON of objects, else `tiles`.",
    )
    classes: list[Name] | None = Field(
        default=None, min_length=1, max_length=1000, description="By default all. They keep their numbers."
    )
