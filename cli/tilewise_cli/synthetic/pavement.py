"""An airfield's paved ground and its markings. In the frame, x runs along the runway and y across it."""

import numpy as np
import shapely
from affine import Affine
from shapely import LineString

from tilewise_cli.synthetic.canvas import Canvas, Colour, Points, disc, moved, place, rectangle, scaled
from tilewise_cli.synthetic.scenery import WHITE_PAINT

RUNWAY_Y = -330
TAXIWAY_Y = -185
APRON_TOP, APRON_BOTTOM = -130, 85
YELLOW_PAINT = (222, 190, 64, 220)

_SLAB = 15


def runway(canvas: Canvas, rng: np.random.Generator, frame: Affine, *, start: float, end: float) -> None:
    frame = moved(frame, start, RUNWAY_Y)
    length = end - start
    asphalt = scaled((84, 86, 90), rng.uniform(0.85, 1.25))
    canvas.paint(rectangle(frame, -70, -54, length, 54), scaled(asphalt, 1.3))
    canvas.paint(rectangle(frame, 0, -45, length, 45), asphalt)
    for _ in range(round(length / 50)):
        x, y = rng.uniform(0, length), float(rng.integers(-3, 3) * 15)
        shade = int(rng.integers(30, 170))
        canvas.paint(rectangle(frame, x, y, x + rng.uniform(40, 260), y + 15), (shade, shade, shade, 22))
    for x in range(-60, -10, 24):
        canvas.stroke(place(frame, [(x - 8, -40), (x + 20, 0), (x - 8, 40)]), YELLOW_PAINT, width=1.5)
    for x in range(110, round(length), 100):
        canvas.paint(rectangle(frame, x, -0.8, x + 60, 0.8), WHITE_PAINT)
    for side in (-1, 1):
        canvas.paint(rectangle(frame, 0, side * 42, length, side * 43.2), WHITE_PAINT)
        for y in range(5, 40, 6):
            canvas.paint(rectangle(frame, 14, side * y, 74, side * (y + 2.8)), WHITE_PAINT)
        canvas.paint(rectangle(frame, 560, side * 18, 650, side * 30), WHITE_PAINT)
        for x in (300, 860, 1160):
            for y in (18, 24, 30):
                canvas.paint(rectangle(frame, x, side * y, x + 45, side * (y + 3)), WHITE_PAINT)
    for x, y in zip(rng.normal(600, 220, 110), rng.normal(0, 9, 110), strict=True):
        rubber = place(frame, [(abs(x), y), (abs(x) + rng.uniform(60, 240), y)])
        canvas.stroke(rubber, (20, 20, 22, 34), width=1.5)


def taxiways(
    canvas: Canvas,
    frame: Affine,
    *,
    start: float,
    end: float,
    aprons: list[tuple[float, float]],
    colour: Colour,
) -> None:
    """Parallel to the runway, with links to it and to each apron, given by its two ends."""
    lines = [_bend((start + 30, RUNWAY_Y + 20), (start + 30, TAXIWAY_Y), (end, TAXIWAY_Y))]
    for x in np.arange(start + 520, end, 620):
        lines.append(_bend((x, RUNWAY_Y + 20), (x + 170, TAXIWAY_Y), (x + 260, TAXIWAY_Y)))
    for left, right in aprons:
        for x, outwards in ((left + 40, -1), (right - 40, 1)):
            lines.append(_bend((x, APRON_TOP + 25), (x, TAXIWAY_Y), (x + outwards * 60, TAXIWAY_Y)))
    for shade, reach in ((0.8, 23), (1, 18)):
        for line in lines:
            edge = shapely.get_coordinates(LineString(line).buffer(reach, cap_style="flat").exterior)
            canvas.paint(place(frame, edge), scaled(colour, shade))
    for line in lines:
        canvas.stroke(place(frame, line), (30, 30, 30, 16), width=11)
        canvas.stroke(place(frame, line), YELLOW_PAINT, width=1)


def apron(
    canvas: Canvas, rng: np.random.Generator, frame: Affine, *, left: float, right: float, colour: Colour
) -> None:
    canvas.paint(rectangle(frame, left - 3, APRON_TOP - 3, right + 3, APRON_BOTTOM), scaled(colour, 0.8))
    for x in np.arange(left, right, _SLAB):
        for y in range(APRON_TOP, APRON_BOTTOM, _SLAB):
            slab = rectangle(frame, x, y, min(x + _SLAB, right), y + _SLAB)
            canvas.paint(slab, scaled(colour, rng.normal(1, 0.06 if rng.random() < 0.08 else 0.014)))
        canvas.stroke(place(frame, [(x, APRON_TOP), (x, APRON_BOTTOM)]), (0, 0, 0, 24), width=0.5)
    lane = [(left + 40, APRON_TOP), (left + 40, -62), (right - 40, -62), (right - 40, APRON_TOP)]
    canvas.stroke(
        place(frame, np.vstack([_bend(*lane[:3])[:-1], _bend(*lane[1:])[1:]])), YELLOW_PAINT, width=1
    )
    for y in (58, 72):
        canvas.stroke(place(frame, [(left, y), (right, y)]), WHITE_PAINT, width=0.5)


def stand(canvas: Canvas, rng: np.random.Generator, frame: Affine) -> None:
    """A lead-in line along x, and oil stains, whether or not an aircraft is there."""
    canvas.stroke(place(frame, [(-62, 0), (34, 0)]), YELLOW_PAINT, width=0.5)
    canvas.stroke(place(frame, [(34, -6), (34, 6)]), YELLOW_PAINT, width=1)
    for x, y in rng.normal(0, 7, (7, 2)):
        canvas.paint(disc(moved(frame, x, y), rng.uniform(1.5, 5) * rng.uniform(0.6, 1, 9)), (34, 30, 26, 26))


def _bend(*points: tuple[float, float]) -> Points:
    """A path through three points, with its corner rounded."""
    start, corner, end = np.array(points)
    enter, leave = (corner + (point - corner) * 45 / np.hypot(*(point - corner)) for point in (start, end))
    along = np.linspace(0, 1, 9)[:, None]
    curve = (1 - along) ** 2 * enter + 2 * along * (1 - along) * corner + along**2 * leave
    return np.vstack([start, curve, end])
