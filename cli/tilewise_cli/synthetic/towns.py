"""A town on two dates, and the buildings that were put up or pulled down between them."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import numpy as np
from affine import Affine
from numpy.typing import NDArray
from rasterio import features
from shapely import Polygon

from tilewise_cli.synthetic import scenery
from tilewise_cli.synthetic.canvas import Canvas, Colour, Light, centred, disc, moved, pick, rectangle, scaled
from tilewise_cli.synthetic.geotiff import write_geotiff
from tilewise_cli.synthetic.scenery import Season

_TILE = 64
_CHANGED_SHARE_OF_TILE = 0.1
_BLOCK_LENGTH, _BLOCK_WIDTH = 250, 160
_STREET = 14
_ROOFS = ((168, 92, 68), (146, 82, 64), (104, 106, 112), (132, 124, 116), (184, 120, 88), (176, 176, 172))
_EARTH = (158, 138, 108)


@dataclass(frozen=True)
class _Lot:
    frame: Affine
    """At the middle of the building, with the street towards negative y."""
    length: float
    width: float
    roof: Colour
    is_shed: bool = False
    built: tuple[bool, bool] = (True, True)
    """Before and after."""

    def footprint(self) -> Polygon:
        return Polygon(centred(self.frame, self.length, self.width))


@dataclass(frozen=True)
class _Plan:
    size: int
    frame: Affine
    blocks: list[tuple[Affine, str]]
    lots: list[_Lot]


def town(before: Path, after: Path, *, seed: int, size: int = 512) -> NDArray[np.bool_]:
    """Write two GeoTIFFs of `size` pixels square; return the (size, size) pixels of changed buildings."""
    rng = np.random.default_rng([seed, 2])
    plan = _lay_out(rng, size)
    changed = _choose_changes(rng, plan)
    for date, (path, season) in enumerate(zip((before, after), rng.permutation(3), strict=False)):
        pixels = _Picture(plan, seed=seed, date=date, season=scenery.SEASONS[season]).take()
        acquired = datetime(2022 + 3 * date, 5 + 2 * season, 1 + seed % 28, 10, 30, tzinfo=UTC)
        write_geotiff(path, pixels, seed=seed, zone=33, acquired=acquired)
    return changed


def _lay_out(rng: np.random.Generator, size: int) -> _Plan:
    centre = moved(Affine.identity(), size / 2, size / 2, turn=rng.uniform(0, 180))
    frame = moved(centre, rng.uniform(-40, 40), rng.uniform(-30, 30))
    plan = _Plan(size, frame, [], [])
    for column, row in product(_steps(size, _BLOCK_LENGTH), _steps(size, _BLOCK_WIDTH)):
        block = moved(frame, column * _BLOCK_LENGTH, row * _BLOCK_WIDTH)
        if max(abs(block.c - size / 2), abs(block.f - size / 2)) > size / 2 + _BLOCK_LENGTH * 0.6:
            continue
        use = rng.choice(["houses", "field", "park", "sheds"], p=[0.56, 0.2, 0.1, 0.14])
        use = "houses" if column == row == 0 else str(use)
        plan.blocks.append((block, use))
        if use == "houses":
            for turn, x in product((0, 180), range(-88, 89, 44)):
                house = moved(moved(block, 0, 0, turn=turn), x + rng.uniform(-2, 2), rng.uniform(-45, -41))
                lot = _Lot(house, rng.uniform(26, 34), rng.uniform(20, 26), pick(rng, _ROOFS))
                plan.lots.append(lot if rng.random() < 0.88 else replace(lot, built=(False, False)))
        elif use == "sheds":
            for x in (-72, 0, 72):
                shed, roof = moved(block, x, rng.uniform(-22, -10), turn=90), pick(rng, scenery.METAL_ROOFS)
                plan.lots.append(_Lot(shed, rng.uniform(50, 76), rng.uniform(36, 52), roof, is_shed=True))
    return plan


def _steps(size: int, spacing: int) -> range:
    """Enough blocks each way to fill the scene at any angle."""
    count = int(size * 0.71 / spacing) + 1
    return range(-count, count + 1)


def _choose_changes(rng: np.random.Generator, plan: _Plan) -> NDArray[np.bool_]:
    """Change lots, mostly around one new estate, until about an eighth of the tiles have changed."""
    size, tiles = plan.size, plan.size // _TILE
    wanted = tiles**2 * rng.uniform(0.11, 0.16)
    estate = rng.uniform(0.2, 0.8, 2) * size
    distances = np.array([np.hypot(*(estate - (lot.frame.c, lot.frame.f))) for lot in plan.lots])
    elsewhere = rng.random(len(distances)) < 0.08
    changed = np.zeros((size, size), dtype=np.uint8)
    for index in np.argsort(np.where(elsewhere, rng.uniform(0, size / 3, len(distances)), distances)):
        removed = elsewhere[index] and rng.random() < 0.7
        plan.lots[index] = replace(plan.lots[index], built=(bool(removed), not removed))
        features.rasterize([plan.lots[index].footprint()], out=changed)
        shares = (
            changed[: tiles * _TILE, : tiles * _TILE].reshape(tiles, _TILE, tiles, _TILE).mean(axis=(1, 3))
        )
        if (shares > _CHANGED_SHARE_OF_TILE).sum() >= wanted:
            break
    return changed.astype(bool)


class _Picture:
    """One date. What lasts, such as where trees stand, is drawn from a stream that both dates share."""

    def __init__(self, plan: _Plan, *, seed: int, date: int, season: Season) -> None:
        self._plan, self._date, self._season = plan, date, season
        self._lasting = np.random.default_rng([seed, 3])
        self._passing = np.random.default_rng([seed, 4, date])
        self._canvas = Canvas(scenery.grass(self._lasting, plan.size, season), Light.random(self._passing))

    def take(self) -> NDArray[np.uint8]:
        for block, use in self._plan.blocks:
            self._block(block, use)
        for lot in self._plan.lots:
            if lot.is_shed:
                self._shed(lot)
            else:
                self._house(lot)
        self._streets()
        return self._canvas.photograph(self._passing)

    def _block(self, frame: Affine, use: str) -> None:
        canvas, length, width = self._canvas, _BLOCK_LENGTH - 30, _BLOCK_WIDTH - 30
        if use == "field":
            scenery.crop_field(canvas, self._passing, frame, length=length, width=width, season=self._season)
        elif use == "sheds":
            canvas.paint(centred(frame, length, width), scaled(scenery.CONCRETE, 0.84))
            for x in range(-100, 101, 11):
                if self._passing.random() < 0.3:
                    scenery.lorry(canvas, self._passing, moved(frame, x, 46, turn=90))
        elif use == "park":
            pond = moved(frame, self._lasting.uniform(-40, 40), 0) @ Affine.scale(1.6, 1)
            shore = 24 + 4 * np.sin(
                np.linspace(0, 6 * np.pi, 36, endpoint=False) + self._lasting.uniform(0, 6)
            )
            canvas.paint(disc(pond, shore + 2), (*_EARTH, 170))
            canvas.paint(disc(pond, shore), pick(self._passing, ((52, 78, 84), (60, 82, 70))))
            for x, y in self._lasting.uniform(-0.47, 0.47, (80, 2)) * (length, width):
                if np.hypot(*(~pond @ frame @ (x, y))) > 37:
                    self._tree(moved(frame, x, y), 12)

    def _house(self, lot: _Lot) -> None:
        canvas, rng, frame = self._canvas, self._lasting, lot.frame
        lawn, side, hipped, has_pool = pick(rng, (self._season.lush, self._season.dry)), *rng.random(3)
        canvas.paint(rectangle(frame, -21, -26, 21, 42), (*lawn, 120))
        canvas.paint(rectangle(frame, 21, -20, 22, 42), (*self._season.leaves[-1], 170))
        for _ in range(rng.integers(0, 4)):
            self._tree(moved(frame, rng.uniform(-20, 20), rng.uniform(30, 42)), 10)
        if not lot.built[self._date]:
            self._cleared(lot)
            return
        drive = moved(frame, 8 if side < 0.5 else -8, -22, turn=90)
        canvas.paint(centred(drive, 24, 9), scenery.CONCRETE)
        canvas.paint(rectangle(frame, -10, 8, 8, lot.width / 2 + 6), (176, 164, 146))
        if has_pool < 0.14:
            canvas.paint(rectangle(frame, -9, 19, 9, 30), (206, 204, 194))
            canvas.paint(rectangle(frame, -7, 21, 7, 28), (74, 168, 196))
        if self._passing.random() < 0.5:
            scenery.car(canvas, self._passing, drive)
        hip = lot.width * 0.45 if hipped < 0.6 else 0
        scenery.building(canvas, frame, length=lot.length, width=lot.width, height=8, roof=lot.roof, hip=hip)
        canvas.paint_raised(centred(moved(frame, side * 12 - 6, 4), 2, 2), scaled(lot.roof, 0.55))  # chimney

    def _shed(self, lot: _Lot) -> None:
        if lot.built[self._date]:
            scenery.shed(self._canvas, lot.frame, length=lot.length, width=lot.width, roof=lot.roof)
        else:
            self._cleared(lot)

    def _cleared(self, lot: _Lot) -> None:
        """Bare earth lies where a building was, and on some empty lots, so that it alone tells nothing."""
        if lot.built[0] or self._passing.random() < 0.3:
            for radius in (0.7, 0.6, 0.45):
                patch = disc(
                    lot.frame, min(lot.length, lot.width * 1.2) * radius * self._passing.uniform(0.8, 1, 16)
                )
                self._canvas.paint(patch, (*_EARTH, 110))

    def _streets(self) -> None:
        canvas, plan, length = self._canvas, self._plan, self._plan.size * 1.8
        streets = [
            moved(plan.frame, 0, (row + 0.5) * _BLOCK_WIDTH) for row in _steps(plan.size, _BLOCK_WIDTH)
        ]
        for column in _steps(plan.size, _BLOCK_LENGTH):
            streets.append(moved(plan.frame, (column + 0.5) * _BLOCK_LENGTH, 0, turn=90))
        for street in streets:
            canvas.paint(centred(street, length, _STREET + 7), scaled(scenery.CONCRETE, 0.95))
        for street in streets:
            scenery.road(canvas, street, length=length, width=_STREET)
            for x in self._passing.uniform(-length / 2, length / 2, round(length / 90)):
                scenery.car(canvas, self._passing, moved(street, x, self._passing.choice([-4, 4])))

    def _tree(self, frame: Affine, largest: float) -> None:
        radius = self._lasting.uniform(0.6, 1) * largest
        scenery.tree(self._canvas, self._passing, frame, radius=radius, season=self._season)
