"""What airfields and towns share: grass, fields, trees, buildings and vehicles."""

from dataclasses import dataclass

import numpy as np
from affine import Affine
from numpy.typing import NDArray

from tilewise_cli.synthetic.canvas import (
    Canvas,
    Colour,
    centred,
    disc,
    moved,
    noise,
    pick,
    place,
    rectangle,
    scaled,
)

ASPHALT = (88, 90, 94)
CONCRETE = (168, 166, 158)
WHITE_PAINT = (232, 232, 226, 215)
METAL_ROOFS = ((196, 200, 204), (150, 160, 170), (214, 212, 204), (112, 134, 156), (132, 136, 134))

_CARS = ((236, 236, 236), (190, 194, 200), (42, 44, 50), (164, 44, 40), (48, 76, 132), (110, 114, 120))


@dataclass(frozen=True)
class Season:
    lush: Colour
    dry: Colour
    leaves: tuple[Colour, ...]
    crops: tuple[Colour, ...]


SEASONS = (
    Season(
        lush=(78, 112, 58),
        dry=(120, 134, 78),
        leaves=((52, 88, 44), (66, 102, 48), (44, 76, 46)),
        crops=((88, 126, 62), (132, 112, 86), (112, 140, 72), (176, 172, 84), (66, 104, 58)),
    ),
    Season(
        lush=(96, 116, 66),
        dry=(152, 146, 98),
        leaves=((46, 74, 42), (58, 84, 44), (40, 66, 42)),
        crops=((188, 168, 112), (92, 114, 62), (168, 150, 100), (140, 118, 90), (70, 98, 56)),
    ),
    Season(
        lush=(100, 110, 70),
        dry=(138, 126, 92),
        leaves=((124, 100, 50), (84, 88, 46), (128, 82, 46), (52, 72, 44)),
        crops=((120, 98, 76), (156, 138, 104), (102, 86, 70), (104, 120, 72)),
    ),
)


def grass(rng: np.random.Generator, size: int, season: Season) -> NDArray[np.float32]:
    dryness = np.clip(0.45 + 0.24 * noise(rng, size, scales=(9, 30, 110, 240)), 0, 1)
    tufts = 1 + 0.04 * noise(rng, size, scales=(2, 4))
    bands = [
        (lush + (dry - lush) * dryness) * tufts for lush, dry in zip(season.lush, season.dry, strict=True)
    ]
    return np.dstack(bands)


def crop_field(
    canvas: Canvas, rng: np.random.Generator, frame: Affine, *, length: float, width: float, season: Season
) -> None:
    """Centred on the frame, with furrows and tractor tracks along its length."""
    colour = pick(rng, season.crops)
    canvas.paint(centred(frame, length, width), (*colour, 205))
    for index, y in enumerate(np.arange(-width / 2 + 3, width / 2 - 2, rng.uniform(3.5, 5))):
        furrow = (*scaled(colour, 0.7), 120 if index % 8 == 3 else int(rng.integers(20, 70)))
        canvas.stroke(place(frame, [(-length / 2 + 5, y), (length / 2 - 5, y)]), furrow, width=1.5)


def tree(canvas: Canvas, rng: np.random.Generator, frame: Affine, *, radius: float, season: Season) -> None:
    if not canvas.shows(frame, reach=3 * radius):
        return
    colour = pick(rng, season.leaves)
    crown = disc(frame, radius * rng.uniform(0.8, 1.1, 14))
    canvas.cast_shadow(crown, height=radius * 0.9, solid=False)
    canvas.paint_raised(crown, scaled(colour, 0.78))
    centre = crown.mean(axis=0)
    sunward = -np.array(canvas.light.shadow) * radius
    canvas.paint_raised(centre + (crown - centre) * 0.72 + sunward * 0.2, colour)
    for offset in rng.normal(0, radius * 0.3, (4, 2)):
        clump = centre + (crown - centre) * 0.26 + sunward * 0.25 + offset
        canvas.paint_raised(clump, scaled(colour, 1.15 + offset[0] / radius * 0.4))


def building(
    canvas: Canvas, frame: Affine, *, length: float, width: float, height: float, roof: Colour, hip: float = 0
) -> None:
    """Centred on the frame, with a ridge along its length that stops `hip` short of each end."""
    corners = centred(frame, length, width)
    start, end = place(frame, [(hip - length / 2, 0), (length / 2 - hip, 0)])
    canvas.cast_shadow(corners, height=height)
    for side, ridge in enumerate([(end, start), (end,), (start, end), (start,)]):
        eaves = corners[[side, (side + 1) % 4]]
        downhill = eaves.mean(axis=0) - corners.mean(axis=0)
        if hip or len(ridge) == 2:
            canvas.paint_raised(np.vstack([eaves, ridge]), canvas.light.on_slope(roof, downhill))


def shed(canvas: Canvas, frame: Affine, *, length: float, width: float, roof: Colour) -> None:
    """A hangar or a warehouse: a ribbed metal roof with skylights."""
    building(canvas, frame, length=length, width=width, height=8 + width / 8, roof=roof)
    for index, x in enumerate(np.arange(-length / 2 + 6, length / 2 - 4, 6)):
        canvas.paint_raised(rectangle(frame, x, -width / 2, x + 0.3, width / 2), (0, 0, 0, 22))
        if index % 3 == 1:
            for side in (-1, 1):
                skylight = rectangle(frame, x + 2, side * width * 0.14, x + 4, side * width * 0.36)
                canvas.paint_raised(skylight, (238, 242, 246, 150))


def car(canvas: Canvas, rng: np.random.Generator, frame: Affine) -> None:
    if canvas.shows(frame, reach=10):
        colour = pick(rng, _CARS)
        canvas.cast_shadow(centred(frame, 8.6, 3.2), height=2)
        canvas.paint_raised(centred(frame, 8.6, 3.2), colour)
        canvas.paint_raised(rectangle(frame, -3, -1.2, 2, 1.2), (36, 44, 54))
        canvas.paint_raised(rectangle(frame, -2, -1.2, 0.5, 1.2), colour)


def lorry(canvas: Canvas, rng: np.random.Generator, frame: Affine) -> None:
    length = rng.uniform(14, 28)
    canvas.cast_shadow(centred(frame, length, 5), height=4)
    canvas.paint_raised(
        centred(frame, length, 5), pick(rng, ((232, 232, 228), (216, 186, 66), (200, 204, 210)))
    )
    canvas.paint_raised(centred(moved(frame, length / 2 + 2.5, 0), 3.5, 4.4), pick(rng, _CARS))


def road(canvas: Canvas, frame: Affine, *, length: float, width: float) -> None:
    """Centred on the frame, with a dashed line."""
    canvas.paint(centred(frame, length, width), ASPHALT)
    for x in np.arange(-length / 2, length / 2, 18):
        canvas.stroke(place(frame, [(x, 0), (x + 7, 0)]), WHITE_PAINT, width=0.5)
