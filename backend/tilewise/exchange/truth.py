"""What label files say about a scene, whatever their format. All of it is in the scene's pixels."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon
from shapely.geometry.base import BaseGeometry

from tilewise.exchange.frames import Target
from tilewise.exchange.joining import join_touching, joined
from tilewise.labelling.objects import duplicates

CHANGED_SHARE = 0.1


class Mark(NamedTuple):
    """An object, or changed ground."""

    class_name: str
    outline: MultiPolygon
    is_box: bool = False
    key: str | None = None
    """Marks that share one are parts of one object."""


class Ground(NamedTuple):
    """Where a file speaks for some classes."""

    outline: BaseGeometry
    classes: Collection[str]
    stated: bool = False
    """The file itself says that nothing else is there, so this holds even if it is not complete."""


@dataclass
class Truth:
    marks: list[Mark] = field(default_factory=list)
    grounds: list[Ground] = field(default_factory=list)
    unknown: list[BaseGeometry] = field(default_factory=list)
    """Where something may be that is not among the marks. It is never background."""
    is_piece: bool = False
    """Like a window, it shows only part of its scene, and cuts the objects on its edge."""
    repeated: int = 0
    """How many objects another file had too."""

    def asked(self, target: Target, classes: Sequence[str], *, complete: bool) -> NDArray[np.bool_]:
        """(tiles, classes): where what is not marked is background."""
        standing = [ground for ground in self.grounds if complete or ground.stated]
        known = target.areas_under(self.unknown) < 0.5
        covered = [
            target.covered_by([one.outline for one in standing if name in one.classes]) for name in classes
        ]
        return np.column_stack(covered) & known[:, None]

    def changed(self, target: Target) -> NDArray[np.bool_]:
        marked = target.areas_under([mark.outline for mark in self.marks])
        return np.asarray(marked / target.areas > CHANGED_SHARE)


@dataclass(frozen=True)
class Entry:
    """What a file says of one image."""

    name: str
    """The file name that ties it to a scene, or to a window of one."""
    format: str
    read: Callable[[Target], Truth]
    locate: Callable[[], BaseGeometry | None] = lambda: None
    """Its ground in longitude and latitude, for when its name is no scene's."""


def combined(truths: Sequence[tuple[Target, Truth]], *, join: bool) -> Truth:
    """What all the files say of a scene. With `join`, each object is there once, and whole."""
    whole = Truth()
    entire: list[tuple[int, Mark]] = []
    cut: list[tuple[int, Mark]] = []
    for origin, (target, truth) in enumerate(truths):
        whole.grounds += truth.grounds
        whole.unknown += truth.unknown
        is_cut = join and (target.window or truth.is_piece)
        (cut if is_cut else entire).extend((origin, mark) for mark in truth.marks)
    entire += [(len(truths), mark) for mark in _pieced(cut)]
    repeats = _repeats(entire) if join else set()
    whole.marks = [mark for place, (_, mark) in enumerate(entire) if place not in repeats]
    whole.repeated = len(repeats)
    return whole


def _pieced(parts: Sequence[tuple[int, Mark]]) -> Iterator[Mark]:
    """Parts of an object are joined by their key or, with none, where those of two origins meet."""
    keyed: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    for _, mark in parts:
        if mark.key:
            keyed[mark.class_name, mark.key].append(mark)
    yield from (own[0]._replace(outline=joined([one.outline for one in own])) for own in keyed.values())
    cut = [(origin, mark) for origin, mark in parts if not mark.key]
    for place, outline in join_touching(
        [mark.outline for _, mark in cut],
        [(mark.class_name, mark.is_box) for _, mark in cut],
        origins=[origin for origin, _ in cut],
    ):
        mark = cut[place][1]
        is_joined_box = mark.is_box and outline.area > mark.outline.area
        yield mark._replace(outline=MultiPolygon([shapely.envelope(outline)]) if is_joined_box else outline)


def _repeats(found: Sequence[tuple[int, Mark]]) -> set[int]:
    """The places to drop. Of one object from two origins, an outline goes before a box, then the larger."""
    if len({origin for origin, _ in found}) < 2:
        return set()
    origins, marks = zip(*found, strict=True)
    outlines = [mark.outline for mark in marks]
    return {
        min(one, other, key=lambda place: (not marks[place].is_box, outlines[place].area))
        for one, other in duplicates(outlines, outlines)
        if origins[one] > origins[other] and marks[one].class_name == marks[other].class_name
    }
