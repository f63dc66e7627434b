"""What can go wrong in ways that a user can mend. Each message names the thing, the cause and the way out."""

import errno
from collections.abc import Mapping, Sequence
from typing import Any

MOST_FAULTS_NAMED = 5


class TilewiseError(Exception):
    """The root of all errors whose message is meant for a user."""


class InvalidInputError(TilewiseError):
    """A value or a file cannot be used."""


class TooLargeError(InvalidInputError):
    """Input is past a stated limit."""


class NotSignedInError(TilewiseError):
    pass


class ForbiddenError(TilewiseError):
    pass


class NotFoundError(TilewiseError):
    pass


class ConflictError(TilewiseError):
    """The request is well formed, but the present state rules it out."""


class ThrottledError(TilewiseError):
    pass


class UnavailableError(TilewiseError):
    """A server that is needed does not answer."""


class JobFailedError(TilewiseError):
    """A job that was waited for failed, or was cancelled."""


HTTP_STATUS: dict[type[TilewiseError], int] = {
    NotSignedInError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    TooLargeError: 413,
    InvalidInputError: 422,
    ThrottledError: 429,
    UnavailableError: 503,
}


def describe_faults(faults: Sequence[Mapping[str, Any]], *, skip: int = 0) -> str:
    """Pydantic's list as a sentence, without the values, which may be secret. `skip` shortens each place."""
    named = []
    for fault in faults[:MOST_FAULTS_NAMED]:
        place = ".".join(str(step) for step in fault["loc"][skip:])
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "json_invalid":
            place, message = "", f"The body is not JSON at character {place}"
        elif fault["type"] == "string_pattern_mismatch" and r"\x00" in fault["ctx"]["pattern"]:
            message = "Control characters are not allowed"
        named.append(f"{place}: {message}" if place else message[:1].upper() + message[1:])
    return "; ".join(named) + "."


def is_out_of_space(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
