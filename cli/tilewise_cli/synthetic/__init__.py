"""Seeded, georeferenced scenes with known answers, for the demo and for tests."""

from tilewise_cli.synthetic.airfields import airfield
from tilewise_cli.synthetic.towns import town

__all__ = ["airfield", "town"]
