"""What the formats that are drawn on one image share."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from shapely.geometry.base import BaseGeometry

from tilewise.exchange.frames import Frame
from tilewise.exchange.reading import Reading
from tilewise.exchange.truth import Ground, Mark, Truth

NOT_BACKGROUND = "Nothing in its image is taken as background."


class Drawn(NamedTuple):
    name: str
    """Says which one this is, in messages."""
    class_name: str
    outline: BaseGeometry | None = None
    """Valid, and in the image's pixels. None if there is a fault."""
    is_box: bool = False
    key: str | None = None
    fault: str | None = None


def truth_of(drawn: Sequence[Drawn], frame: Frame, classes: Collection[str], reading: Reading) -> Truth:
    """An object that cannot be read may be anywhere, so its image is not complete."""
    truth, ground = Truth(), frame.ground
    for one, outline in zip(drawn, frame.place([one.outline for one in drawn]), strict=True):
        if one.fault:
            reading.leave_out(one.name, f"{one.fault} {NOT_BACKGROUND}")
            truth.unknown = [ground]
        elif outline.is_empty:
            reading.leave_out(one.name, "It has no area inside its scene. Redraw or remove it.")
        else:
            truth.marks.append(Mark(one.class_name, outline, one.is_box, one.key))
    truth.grounds.append(Ground(ground, classes))
    return truth
