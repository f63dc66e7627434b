"""Reading JSON, and saying where it departs from a format."""

import json
from typing import Any

from pydantic import ValidationError

from tilewise.errors import InvalidInputError
from tilewise.raster.source import Source
from tilewise.spreadsheets import read_text

MAX_BYTES = 2**29


def read_json(source: Source) -> Any:
    text = read_text(source.path, name=source.name, most_bytes=MAX_BYTES)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InvalidInputError(
            f"{source.name} is not valid JSON ({error.msg}: line {error.lineno}, column {error.colno}). "
            "Export it again."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(
            f"{source.name} is nested too deeply, or holds too long a number. Export it again."
        ) from error


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"][:3])
    return f"{place.lstrip('.') or 'as a whole'}: {fault['msg'].lower()}"
