"""Options that several commands share, and turning options into a request."""

import re
from typing import Annotated, Any

from typer import Option

from tilewise.errors import InvalidInputError

Crs = Annotated[str | None, Option(help="For rasters that state none, such as EPSG:32631.")]
Bands = Annotated[
    list[str] | None,
    Option(help="Shown as red, green and blue, such as 3,2,1; or one, as grey. Twice for before and after."),
]


def band_numbers(bands: list[str] | None) -> list[list[int]]:
    for text in bands or []:
        if not re.fullmatch(r"\d{1,4}([, ]+\d{1,4}[, ]+\d{1,4})?", text.strip()):
            raise InvalidInputError(f"--bands is {text!r}. Give three band numbers, such as 3,2,1, or one.")
    return [[int(number) for number in re.findall(r"\d+", text)] for text in bands or []]


def given(**options: Any) -> dict[str, Any]:
    """Those that the user set, so that the others keep the service's defaults."""
    return {name: value for name, value in options.items() if value is not None}
