"""What can go wrong in ways that a user can mend. Each message names the thing, the cause and the way out."""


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
