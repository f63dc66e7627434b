"""Turning a command's options into a request."""

from typing import Any


def given(**options: Any) -> dict[str, Any]:
    """Those that the user set, so that the others keep the service's defaults."""
    return {name: value for name, value in options.items() if value is not None}
