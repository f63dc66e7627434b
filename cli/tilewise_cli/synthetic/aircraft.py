"""Aircraft as seen from above. Shapes are in units of the length, with the nose at x = 0.5."""

from dataclasses import dataclass

import numpy as np
import shapely
from affine import Affine
from shapely import Polygon

from tilewise_cli.synthetic.canvas import Canvas, Colour, Points, pick, place, scaled

_WHITE = ((240, 241, 243), (232, 234, 238), (236, 232, 224))
_GREY = ((124, 134, 144), (104, 116, 112), (196, 202, 208))
_LIVERIES = ((178, 44, 46), (36, 70, 140), (28, 116, 120), (226, 150, 44), (226, 228, 232))


@dataclass(frozen=True)
class Surface:
    """A wing or a tailplane."""

    root: float
    """x of the leading edge at the centre line."""
    chord: float
    reach: float
    """Half the span."""
    sweep: float
    """How far behind the root the tip's leading edge lies."""
    tip_chord: float

    def half(self) -> Points:
        tip = self.root - self.sweep
        return np.array(
            [
                (self.root, 0),
                (tip, self.reach),
                (tip - self.tip_chord, self.reach),
                (self.root - self.chord, 0),
            ]
        )


@dataclass(frozen=True)
class AircraftType:
    lengths: tuple[float, float]
    """The range, in pixels."""
    radius: float
    wing: Surface
    tailplane: Surface
    engines: tuple[tuple[float, float], ...]
    """The front of each engine on one side."""
    paints: tuple[Colour, ...]

    def fuselage(self) -> Points:
        x = np.array([0.5, 0.475, 0.43, 0.36, -0.24, -0.4, -0.5])
        y = np.array([0.2, 0.55, 0.85, 1, 1, 0.65, 0.25]) * self.radius
        return np.column_stack([np.hstack([x, x[::-1]]), np.hstack([y, -y[::-1]])])

    def nacelles(self) -> list[Points]:
        body = np.array([(0, -0.026), (0, 0.026), (-0.14, 0.02), (-0.14, -0.02)])
        return _mirrored([body + engine for engine in self.engines])

    def surfaces(self) -> list[Points]:
        return _mirrored([self.wing.half(), self.tailplane.half()])


_SWEPT_TAIL = Surface(-0.35, 0.11, 0.18, 0.11, 0.04)
_STRAIGHT_TAIL = Surface(-0.36, 0.12, 0.19, 0.03, 0.07)

TYPES = {
    "twinjet": AircraftType(
        (54, 66), 0.054, Surface(0.15, 0.22, 0.47, 0.26, 0.045), _SWEPT_TAIL, ((0.16, 0.16),), _WHITE
    ),
    "quadjet": AircraftType(
        (64, 70),
        0.056,
        Surface(0.19, 0.26, 0.48, 0.33, 0.045),
        _SWEPT_TAIL,
        ((0.16, 0.17), (0.06, 0.31)),
        _WHITE,
    ),
    "business jet": AircraftType(
        (34, 46), 0.056, Surface(0.11, 0.22, 0.46, 0.23, 0.06), _SWEPT_TAIL, ((-0.16, 0.075),), _WHITE
    ),
    "turboprop": AircraftType(
        (38, 50), 0.056, Surface(0.14, 0.13, 0.53, 0.025, 0.07), _STRAIGHT_TAIL, ((0.24, 0.16),), _WHITE
    ),
    "transport": AircraftType(
        (50, 58),
        0.07,
        Surface(0.16, 0.17, 0.6, 0.03, 0.08),
        _STRAIGHT_TAIL,
        ((0.25, 0.17), (0.24, 0.33)),
        _GREY,
    ),
    "fighter": AircraftType(
        (30, 38), 0.06, Surface(0.16, 0.4, 0.34, 0.32, 0.07), Surface(-0.26, 0.2, 0.21, 0.16, 0.07), (), _GREY
    ),
}


class Aircraft:
    def __init__(self, rng: np.random.Generator, kind: AircraftType, frame: Affine) -> None:
        """Centred on the frame, with its nose along x."""
        self._kind = kind
        self._length = rng.uniform(*kind.lengths)
        self._frame = frame @ Affine.scale(self._length)
        self._paint = pick(rng, kind.paints)
        self._livery = pick(rng, _LIVERIES) if kind.paints is _WHITE else scaled(self._paint, 0.85)
        self._parts = [
            place(self._frame, part) for part in (*kind.nacelles(), *kind.surfaces(), kind.fuselage())
        ]
        whole = shapely.union_all([Polygon(part).buffer(0.2, join_style="bevel") for part in self._parts])
        self.outline = Polygon(whole.exterior).simplify(0.2)

    def draw(self, canvas: Canvas) -> None:
        kind, frame, paint = self._kind, self._frame, self._paint
        fin = place(frame, [(-0.29, 0), (-0.42, 0.018), (-0.5, 0.008), (-0.5, -0.008), (-0.42, -0.018)])
        for part in self._parts:
            canvas.cast_shadow(part, height=self._length * 0.07, solid=False)
        canvas.cast_shadow(self._parts[-1], height=self._length * 0.09)
        canvas.cast_shadow(fin, height=self._length * 0.19)
        for nacelle in kind.nacelles():
            canvas.paint_raised(place(frame, nacelle), self._livery)
        for surface in kind.surfaces():
            canvas.paint_raised(place(frame, surface), scaled(paint, 0.9))
            flaps = np.vstack([surface[2:], surface[[3, 2]] * 0.75 + surface[[0, 1]] * 0.25])
            canvas.paint_raised(place(frame, flaps), scaled(paint, 0.8))
        canvas.paint_raised(self._parts[-1], scaled(paint, 0.84))
        sunward = np.multiply(canvas.light.shadow, -0.3 * kind.radius * self._length)
        canvas.paint_raised(place(frame, kind.fuselage() * (0.97, 0.6)) + sunward, scaled(paint, 1.03))
        windscreen = np.array(
            [(0.445, 0), (0.425, 0.6), (0.41, 0.6), (0.425, 0), (0.41, -0.6), (0.425, -0.6)]
        )
        canvas.paint_raised(place(frame, windscreen * (1, kind.radius)), (40, 50, 66, 190))
        canvas.paint_raised(fin, self._livery)


def _mirrored(halves: list[Points]) -> list[Points]:
    return [half * (1, side) for half in halves for side in (1, -1)]
