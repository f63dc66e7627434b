"""The networks that a project may name. Only workers load them."""

from importlib.metadata import entry_points

from tilewise.errors import InvalidInputError
from tilewise.projects.terms import Kind

BUILT_IN: dict[Kind, list[str]] = {"objects": ["default", "goupilleau"], "change": ["default", "small-cnn"]}


def check_network(kind: Kind, name: str) -> None:
    if name in BUILT_IN[kind]:
        return
    installed = sorted(entry_points(group="tilewise.networks").names) if kind == "objects" else []
    if name not in installed:
        known = ", ".join(BUILT_IN[kind] + installed)
        raise InvalidInputError(f"There is no network called {name!r} for {kind}. Choose from {known}.")
