"""Makes other kinds of change from the LEVIR-CD pairs, in the folders that `tilewise simulate change` reads.

python benchmarks/constructed_pairs.py DATA KIND OUT [--georeferenced]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
from affine import Affine
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from tilewise.exchange.coco import read_coco
from tilewise.raster.outlines import rasterise
from tilewise.raster.source import Source

PASTED_CLASSES = ("airplane", "ship", "storage_tank")
BEFORE, AFTER, BOTH = [0], [1], [0, 1]


@dataclass(frozen=True)
class Pair:
    dates: NDArray[np.float32]
    """(2, height, width, 3)."""
    changed: NDArray[np.bool_]


@dataclass(frozen=True)
class Materials:
    """From the pair's own side of the split, so that the pool and the test pairs share no pixel."""

    other_pairs: list[Pair]
    cutouts: list[Image.Image]
    rng: np.random.Generator


def swapped(pair: Pair, _: Materials) -> Pair:
    """Houses vanish instead of appearing."""
    return Pair(pair.dates[::-1], pair.changed)


def pasted(pair: Pair, materials: Materials) -> Pair:
    """Aircraft, ships and tanks arrive, leave or stay. Those that stay and new houses do not count."""
    dates, changed, rng = pair.dates.copy(), np.zeros_like(pair.changed), materials.rng
    for place, when in _sites(pair, rng, side=96, count=24):
        cutout = materials.cutouts[rng.integers(len(materials.cutouts))].rotate(
            rng.uniform(0, 360), expand=True
        )
        side = int(rng.integers(56, 97))
        pixels = np.zeros((96, 96, 4), np.float32)
        pixels[:side, :side] = cutout.crop(cutout.getbbox()).resize((side, side))
        for date in when:
            _blend(dates[date][place], pixels[..., :3] * rng.uniform(0.7, 1), pixels[..., 3] / 255)
        changed[place] = (pixels[..., 3] > 127) & (when != BOTH)
    return Pair(dates, changed)


def ground(pair: Pair, materials: Materials) -> Pair:
    """Plots take other ground on one date, and count as houses do. Plots moved on both dates do not count."""
    dates, changed, rng = pair.dates.copy(), pair.changed.copy(), materials.rng
    for place, when in _sites(pair, rng, side=192, count=9):
        donor = materials.other_pairs[rng.integers(len(materials.other_pairs))]
        (source, _), *_ = _sites(donor, rng, side=192, count=1)
        radius = np.hypot(*np.ogrid[-96:96, -96:96])
        rim = rng.uniform(55, 75) + 400 * ndimage.gaussian_filter(rng.normal(size=radius.shape), 12)
        opacity = np.clip((np.minimum(rim, 92) - radius) / 6 + 0.5, 0, 1)
        for date in when:
            # With the pair's own mean colour, so that another day's light does not give the plot away.
            cast = pair.dates[date].mean(axis=(0, 1)) / donor.dates[date].mean(axis=(0, 1))
            _blend(dates[date][place], donor.dates[date][source] * cast, opacity)
        changed[place] = np.where(opacity > 0.5, donor.changed[source] | (when != BOTH), changed[place])
    return Pair(dates, changed)


def season(pair: Pair, materials: Materials) -> Pair:
    """The same houses, but each date has its own foliage, light and haze, and they lie up to 3 px apart."""
    dates, rng = pair.dates / 255, materials.rng
    for pixels in dates:
        red, green, blue = np.moveaxis(pixels, 2, 0)
        leaf = np.clip(8 * (2 * green - red - blue), 0, 1)[..., None]
        pixels *= 1 + leaf * rng.uniform(-0.2, 0.9) * np.array([1, 0.3, 0])
        pixels[:] = (pixels * rng.uniform(0.8, 1.2, 3)) ** rng.uniform(0.65, 1.3)
        haze = Image.fromarray(rng.uniform(0, 0.3, (4, 4)).astype(np.float32)).resize(red.shape[::-1])
        _blend(pixels, np.ones_like(pixels), np.asarray(haze))
    dates[0] = ndimage.shift(dates[0], (*rng.integers(-3, 4, 2), 0), order=0, mode="mirror")
    return Pair(255 * dates, pair.changed)


def sensor(pair: Pair, materials: Materials) -> Pair:
    """The same change, but before has another sensor's tones, and lies 3 to 6 px away, unevenly."""
    dates, rng = pair.dates.copy(), materials.rng
    rows, columns = np.indices(pair.changed.shape)
    angle, reach = rng.uniform(0, 2 * np.pi), 3 + 3 * columns / columns.max()
    places = [rows + reach * np.sin(angle), columns + reach * np.cos(angle)]
    for band in np.moveaxis(dates[0], 2, 0):
        moved = ndimage.map_coordinates(band, places, mode="mirror").clip(0, 255)
        band[:] = rng.uniform(0, 40) + rng.uniform(150, 215) * (moved / 255) ** rng.uniform(0.6, 1.6)
    return Pair(dates, pair.changed)


KINDS: dict[str, Callable[[Pair, Materials], Pair]] = {
    kind.__name__: kind for kind in (swapped, pasted, ground, season, sensor)
}


def _sites(
    pair: Pair, rng: np.random.Generator, *, side: int, count: int
) -> list[tuple[tuple[slice, slice], list[int]]]:
    """Squares that neither overlap nor follow the tiles' grid, each with the dates to alter."""
    step = side + 7
    height, width = pair.changed.shape
    corners = [(y, x) for y in range(5, height - side, step) for x in range(5, width - side, step)]
    return [
        (np.s_[y : y + side, x : x + side], [BEFORE, AFTER, BOTH][number % 3])
        for number, (y, x) in enumerate(rng.permutation(corners)[:count])
    ]


def _blend(pixels: NDArray[np.float32], paint: NDArray[np.floating], opacity: NDArray[np.floating]) -> None:
    pixels += (paint - pixels) * opacity[..., None]


def _read_pair(folder: Path, name: str) -> Pair:
    dates = [np.asarray(Image.open(folder / date / name), np.float32) for date in ("before", "after")]
    (truth,) = (folder / "truth").glob(f"{Path(name).stem}.*")
    return Pair(np.stack(dates), np.asarray(Image.open(truth).convert("L")) > 127)


def _read_cutouts(folder: Path, *, test: bool) -> list[Image.Image]:
    held_out = (folder / "test-scenes.txt").read_text().split()
    cutouts = []
    for image in read_coco(Source(folder / "annotations.json", "annotations.json")).images:
        wanted = [each for each in image.annotations if each.category in PASTED_CLASSES]
        if wanted and (image.file_name in held_out) == test:
            x, y, inside = rasterise(wanted[0].outline())
            scene = Image.open(folder / "images" / image.file_name).convert("RGB")
            cutout = scene.crop((x, y, x + inside.shape[1], y + inside.shape[0]))
            cutout.putalpha(Image.fromarray(inside))
            cutouts.append(cutout)
    return cutouts


def construct(data: Path, kind: str, out: Path, *, georeferenced: bool) -> None:
    folder = data / "change"
    held_out = (folder / "test-scenes.txt").read_text().split()
    names = sorted(path.name for path in (folder / "before").iterdir())
    for test in (False, True):
        pairs = {name: _read_pair(folder, name) for name in names if (name in held_out) == test}
        cutouts = _read_cutouts(data / "aircraft", test=test) if kind == "pasted" else []
        for name, pair in pairs.items():
            others = [other for other in pairs.values() if other is not pair]
            made = KINDS[kind](pair, Materials(others, cutouts, np.random.default_rng(names.index(name))))
            for part, pixels in zip(
                ("before", "after", "truth"), (*made.dates, 255 * made.changed), strict=True
            ):
                (out / part).mkdir(parents=True, exist_ok=True)
                image = Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))
                image.save(path := out / part / f"{Path(name).stem}.tif")
                if georeferenced:
                    with rasterio.open(path, "r+") as dataset:
                        dataset.crs = "EPSG:32614"
                        dataset.transform = Affine(0.5, 0, 500_000 + 5000 * names.index(name), 0, -0.5, 3e6)
    (out / "test-scenes.txt").write_text("".join(f"{Path(name).stem}\n" for name in held_out))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds change/ and aircraft/")
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("out", type=Path)
    parser.add_argument("--georeferenced", action="store_true", help="so that ingest aligns and matches them")
    construct(**vars(parser.parse_args()))
