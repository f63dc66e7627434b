"""Whose answer stands."""

from typing import get_args

from tilewise.labelling.terms import LabelSource

_WEAKEST_FIRST = get_args(LabelSource)


def outranks(source: LabelSource, other: LabelSource) -> bool:
    return _WEAKEST_FIRST.index(source) > _WEAKEST_FIRST.index(other)
