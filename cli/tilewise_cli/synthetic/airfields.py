"""An airfield in farmland, and the outlines of its aircraft."""

from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import numpy as np
import shapely
from affine import Affine
from shapely import Polygon

from tilewise_cli.synthetic import pavement, scenery
from tilewise_cli.synthetic.aircraft import TYPES, Aircraft, AircraftType
from tilewise_cli.synthetic.canvas import Canvas, Light, centred, disc, moved, pick, place, rectangle, scaled
from tilewise_cli.synthetic.geotiff import write_geotiff
from tilewise_cli.synthetic.pavement import APRON_BOTTOM, RUNWAY_Y, TAXIWAY_Y

_TILE = 256
_APRON_SPACING = 1100
_ROAD_Y = 265
_FENCE_Y = RUNWAY_Y - 140


def airfield(path: Path, *, seed: int, size: int = 1024) -> list[Polygon]:
    """Write a GeoTIFF of `size` pixels square; return its aircraft, at least one, in pixels."""
    rng = np.random.default_rng([seed, 1])
    site = _Airfield(rng, size)
    site.draw_farmland()
    site.draw_airside()
    site.scatter_aircraft()
    acquired = datetime(2025, 5 + 2 * scenery.SEASONS.index(site.season), 1 + seed % 28, 10, 30, tzinfo=UTC)
    write_geotiff(path, site.canvas.photograph(rng), seed=seed, zone=31, acquired=acquired)
    return site.outlines


class _Airfield:
    """Laid out in a frame whose origin is the middle stand of the main apron, which is always in view."""

    def __init__(self, rng: np.random.Generator, size: int) -> None:
        self.rng = rng
        self.season = scenery.SEASONS[rng.integers(len(scenery.SEASONS))]
        self.canvas = Canvas(scenery.grass(rng, size, self.season), Light.random(rng))
        self.outlines: list[Polygon] = []
        self.reach = size + 200
        centre = moved(Affine.identity(), size / 2, size / 2, turn=rng.uniform(0, 360))
        self.frame = moved(centre, rng.uniform(-0.17, 0.17) * size, rng.uniform(0, 0.17) * size)
        self._tiles_with_aircraft: set[tuple[int, int]] = set()

    def draw_farmland(self) -> None:
        canvas, rng, frame, reach = self.canvas, self.rng, self.frame, self.reach
        for y in range(_FENCE_Y, _ROAD_Y - 24, 24):
            canvas.paint(rectangle(frame, -reach, y, reach, y + 12), (220, 226, 170, 9))  # mowing
        canvas.stroke(place(frame, [(-reach, _FENCE_Y), (reach, _FENCE_Y)]), (176, 164, 134, 200), width=6)
        scenery.road(canvas, moved(frame, 0, _ROAD_Y), length=2 * reach, width=15)
        for x in rng.uniform(-reach, reach, reach // 70):
            scenery.car(canvas, rng, moved(frame, x, _ROAD_Y + rng.choice([-3.7, 3.7])))
        for edge, outwards in ((_ROAD_Y + 18, 1), (_FENCE_Y - 12, -1)):
            x = -float(reach)
            while x < reach:
                length, depth = rng.uniform(170, 340), rng.uniform(170, 300)
                for y in np.arange(depth / 2, reach, depth):
                    self._parcel(moved(frame, x + length / 2, edge + outwards * y), length, depth)
                x += length

    def draw_airside(self) -> None:
        canvas, rng, frame = self.canvas, self.rng, self.frame
        concrete = scaled(scenery.CONCRETE, rng.uniform(0.82, 1.05))
        count = canvas.size // _APRON_SPACING
        middles = sorted(range(-count * _APRON_SPACING, count * _APRON_SPACING + 1, _APRON_SPACING), key=abs)
        aprons = [(middle - rng.uniform(150, 260), middle + rng.uniform(150, 260)) for middle in middles]
        start = min(left for left, _ in aprons) - rng.uniform(110, 330)
        pavement.taxiways(
            canvas, frame, start=start, end=self.reach, aprons=aprons, colour=scaled(concrete, 0.84)
        )
        pavement.runway(canvas, rng, frame, start=start, end=self.reach)
        for middle, (left, right) in zip(middles, aprons, strict=True):
            self._landside(left, right)
            pavement.apron(canvas, rng, frame, left=left, right=right, colour=concrete)
            self._stands(middle, left, right)

    def scatter_aircraft(self) -> None:
        """Taxiing or taking off, away from the rows."""
        rng = self.rng
        for y in rng.choice([TAXIWAY_Y, TAXIWAY_Y, RUNWAY_Y], rng.integers(1, 4)):
            x = rng.uniform(-200, 0.5 * self.canvas.size)
            self._park(self._any_type(), moved(self.frame, x, y, turn=rng.choice([0, 180])))

    def _stands(self, middle: float, left: float, right: float) -> None:
        canvas, rng = self.canvas, self.rng
        usual = self._any_type()
        for x in sorted(middle + 78 * np.arange(-3, 4), key=lambda x: abs(x - middle)):
            if left + 40 < x < right - 40:
                stand = moved(self.frame, x, 0, turn=90)
                pavement.stand(canvas, rng, stand)
                if x == middle or rng.random() < 0.8:
                    kind = usual if rng.random() < 0.55 else self._any_type()
                    self._park(kind, moved(stand, 0, 0, turn=rng.normal(0, 3)))
                if rng.random() < 0.6:
                    scenery.lorry(canvas, rng, moved(stand, 46, rng.uniform(12, 26), turn=rng.normal(90, 12)))
        small = TYPES[rng.choice(["business jet", "fighter", "turboprop"])]
        heading = rng.choice([90, 60, 120, 270])
        for x in np.arange(left + 95, right - 90, 54):
            if rng.random() < 0.7:
                self._park(small, moved(self.frame, x, -100, turn=rng.normal(heading, 4)))
        for x in rng.uniform(left, right, 5):
            scenery.car(canvas, rng, moved(self.frame, x, rng.choice([62, 68])))

    def _landside(self, left: float, right: float) -> None:
        canvas, rng, frame = self.canvas, self.rng, self.frame
        canvas.paint(rectangle(frame, left, APRON_BOTTOM, right, 180), scaled(scenery.CONCRETE, 0.8))
        x = left + 8
        while x < right - 75:
            width, depth = min(rng.uniform(60, 105), right - x - 6), rng.uniform(58, 80)
            hangar = moved(frame, x + width / 2, APRON_BOTTOM + 8 + depth / 2, turn=90)
            scenery.shed(canvas, hangar, length=depth, width=width, roof=pick(rng, scenery.METAL_ROOFS))
            x += width + rng.uniform(12, 36)
        self._car_park(moved(frame, rng.uniform(left, right - 190), 180))
        self._fuel_farm(self._off_the_road(right + rng.uniform(70, 150), rng.uniform(90, 190)))
        helipad = moved(frame, left - rng.uniform(60, 130), rng.uniform(-80, 60))
        canvas.paint(rectangle(helipad, 0, -6, 130, 6), scaled(scenery.CONCRETE, 0.75))
        canvas.paint(centred(helipad, 52, 52), scaled(scenery.CONCRETE, 0.85))
        canvas.stroke(disc(helipad, 20)[[*range(24), 0]], pavement.YELLOW_PAINT, width=1.5)
        for bar in ((-7, -10, -5, 10), (5, -10, 7, 10), (-5, -1, 5, 1)):
            canvas.paint(rectangle(helipad, *bar), scenery.WHITE_PAINT)
        # A cross of white roofs, which a model may take for an aircraft.
        office = self._off_the_road(left - rng.uniform(60, 160), rng.uniform(150, 190))
        canvas.paint(rectangle(office, -24, 0, 34, 40), scaled(scenery.ASPHALT, 1.25))
        for wing in (office, moved(office, 8, 0, turn=90)):
            scenery.building(canvas, wing, length=58, width=16, height=7, roof=(222, 222, 218), hip=6)
        for x in np.arange(left - 300, right + 300, 19):
            if rng.random() < 0.55 and not left < x < right:
                self._tree(moved(frame, x, _ROAD_Y - rng.uniform(17, 24)))

    def _off_the_road(self, x: float, y: float) -> Affine:
        """A frame at the end of a new driveway."""
        self.canvas.paint(rectangle(self.frame, x - 4, y, x + 4, _ROAD_Y - 7), scaled(scenery.ASPHALT, 1.25))
        return moved(self.frame, x, y)

    def _car_park(self, frame: Affine) -> None:
        self.canvas.paint(rectangle(frame, 0, 0, 190, 62), scenery.ASPHALT)
        self.canvas.paint(rectangle(frame, 176, 0, 190, _ROAD_Y - 185), scenery.ASPHALT)
        for x, y in product(np.arange(8, 168, 5.5), (7, 26, 37, 55)):
            self.canvas.stroke(place(frame, [(x, y - 5), (x, y + 5)]), (230, 230, 230, 110), width=0.5)
            if self.rng.random() < 0.55:
                scenery.car(self.canvas, self.rng, moved(frame, x + 2.75, y, turn=90))

    def _fuel_farm(self, frame: Affine) -> None:
        self.canvas.paint(centred(frame, 84, 80), (150, 144, 128))
        for x, y in product((-20, 20), (-19, 19)):
            tank, radius = moved(frame, x, y), self.rng.choice([10, 14])
            self.canvas.cast_shadow(disc(tank, radius), height=radius)
            for share, grey in ((1, 200), (0.88, 230), (0.12, 160)):
                self.canvas.paint_raised(disc(tank, radius * share), (grey, grey, grey))

    def _parcel(self, frame: Affine, length: float, depth: float) -> None:
        """A hedged field or a copse."""
        rng = self.rng
        if not self.canvas.shows(frame, reach=max(length, depth) * 0.7):
            return
        if rng.random() < 0.13:
            self.canvas.paint(
                centred(frame, length - 14, depth - 14), (*scaled(self.season.leaves[-1], 0.9), 190)
            )
            for x, y in product(np.arange(10, length - 5, 18), np.arange(10, depth - 5, 18)):
                self._tree(moved(frame, x - length / 2 + rng.normal(0, 4), y - depth / 2 + rng.normal(0, 4)))
            return
        along, across, turn = (length, depth, 0) if rng.random() < 0.5 else (depth, length, 90)
        field = moved(frame, 0, 0, turn=turn)
        scenery.crop_field(self.canvas, rng, field, length=along - 8, width=across - 8, season=self.season)
        density = rng.uniform(0, 1)
        for x in np.arange(-along / 2 + 8, along / 2 - 8, 11):
            if rng.random() < density:
                self._tree(moved(field, x, across / 2 + rng.normal(0, 1.5)))

    def _tree(self, frame: Affine) -> None:
        scenery.tree(self.canvas, self.rng, frame, radius=self.rng.uniform(7, 13), season=self.season)

    def _any_type(self) -> AircraftType:
        return list(TYPES.values())[self.rng.integers(len(TYPES))]

    def _park(self, kind: AircraftType, frame: Affine) -> None:
        """Unless it would be cut by the edge, touch another, or leave too few tiles empty."""
        size = self.canvas.size
        aircraft = Aircraft(self.rng, kind, frame)
        left, top, right, bottom = (int(edge // _TILE) for edge in aircraft.outline.bounds)
        tiles = self._tiles_with_aircraft | set(product((left, right), (top, bottom)))
        most_tiles = max(2, len(self._tiles_with_aircraft), ((size // _TILE) ** 2 - 1) // 2)
        crowds = len(tiles) > most_tiles or shapely.dwithin(aircraft.outline, self.outlines, 3).any()
        if shapely.box(0, 0, size, size).contains(aircraft.outline) and not (self.outlines and crowds):
            aircraft.draw(self.canvas)
            self.outlines.append(aircraft.outline)
            self._tiles_with_aircraft = tiles
