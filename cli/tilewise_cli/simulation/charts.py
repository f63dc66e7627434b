"""Line charts in SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from tilewise_cli.simulation.markup import tag

WIDTH, HEIGHT = 520, 340
LEFT, RIGHT, TOP, BOTTOM = 56, WIDTH - 20, 12, HEIGHT - 46
MOST_TICKS = 7
WIDEST_LINEAR = 12
"""Label counts that span a larger ratio get a logarithmic axis."""

Places = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    dashes: str
    places: Places
    band: Places = ()
    """The outline of the spread."""


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[float]
    logarithmic: bool = False

    def share(self, value: float) -> float:
        scale = math.log if self.logarithmic else float
        low, high = scale(self.ticks[0]), scale(self.ticks[-1])
        return (scale(value) - low) / (high - low)


def linear_axis(title: str, values: Sequence[float], *, least_step: float = 0.01) -> Axis:
    low, high = min(values, default=0), max(values, default=1)
    step = next(each for each in _round_numbers(least_step) if high - low <= each * (MOST_TICKS - 1))
    last = max(math.ceil(high / step - 1e-9), 1)
    first = min(math.floor(low / step + 1e-9), last - 1)
    return Axis(title, [round(step * number, 6) for number in range(first, last + 1)])


def labels_axis(counts: Sequence[float]) -> Axis:
    low, high = min(counts), max(counts)
    if high <= WIDEST_LINEAR * low:
        return linear_axis("Labels", counts, least_step=1)
    numbers = _round_numbers(1)
    first = max(each for each in numbers if each <= low)
    last = min(each for each in numbers if each >= high)
    return Axis("Labels (logarithmic)", [each for each in numbers if first <= each <= last], logarithmic=True)


def chart(lines: Sequence[Line], across: Axis, up: Axis, *, dots: bool) -> Element:
    def x_of(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * across.share(value), 1)

    def y_of(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * up.share(value), 1)

    def path(places: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{x_of(x)},{y_of(y)}" for x, y in places)

    svg = tag(
        "svg", viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=f"{up.title} against {across.title}"
    )
    for tick in across.ticks:
        svg.append(tag("line", x1=x_of(tick), x2=x_of(tick), y1=TOP, y2=BOTTOM, class_="grid"))
        svg.append(tag("text", f"{tick:,g}", x=x_of(tick), y=BOTTOM + 18, text_anchor="middle"))
    for tick in up.ticks:
        svg.append(tag("line", x1=LEFT, x2=RIGHT, y1=y_of(tick), y2=y_of(tick), class_="grid"))
        svg.append(tag("text", f"{tick:.2f}", x=LEFT - 8, y=y_of(tick) + 4, text_anchor="end"))
    svg.append(tag("text", across.title, x=(LEFT + RIGHT) / 2, y=HEIGHT - 6, text_anchor="middle"))
    turned = f"translate(12 {(TOP + BOTTOM) / 2}) rotate(-90)"
    svg.append(tag("text", up.title, transform=turned, text_anchor="middle"))
    svg.extend([tag("polygon", points=path(line.band), fill=line.colour) for line in lines if line.band])
    # An inner picture on the same coordinates cuts off what lies outside the axes.
    frame = {"x": LEFT, "y": TOP - 1, "width": RIGHT - LEFT + 1, "height": BOTTOM - TOP + 2}
    strokes = (_stroke(line, path(line.places)) for line in lines)
    svg.append(tag("svg", *strokes, viewBox=" ".join(map(str, frame.values())), **frame))
    for line in lines:
        for x, y in line.places if dots else ():
            tip = tag("title", f"{line.name}: {y:.3f} at {x:,} labels")
            svg.append(tag("circle", tip, cx=x_of(x), cy=y_of(y), r=3.5, fill=line.colour))
    return svg


def legend(lines: Sequence[Line]) -> Element:
    entries = (
        tag("li", tag("svg", _stroke(line, "0,5 28,5"), viewBox="0 0 28 10"), tag("span", line.name))
        for line in lines
    )
    return tag("ul", *entries, class_="legend")


def _stroke(line: Line, points: str) -> Element:
    return tag("polyline", points=points, stroke=line.colour, stroke_dasharray=line.dashes)


def _round_numbers(least: float) -> list[float]:
    return [least * digit * 10**power for power in range(10) for digit in (1, 2, 5)]
