"""Tiny generated scenes with known answers."""

from dataclasses import dataclass, field

import numpy as np

from tilewise_worker.learning.interface import LabelledScene, ObjectMask, Scene

COLOURS = [(240, 240, 240), (200, 30, 30)]


def ignore(share):
    pass


@dataclass
class ArrayImagery:
    pixels: np.ndarray
    reads: list = field(default_factory=list)

    @property
    def width(self):
        return self.pixels.shape[3]

    @property
    def height(self):
        return self.pixels.shape[2]

    def read(self, x, y, width, height):
        self.reads.append((x, y, width, height))
        part = self.pixels[:, :, y : y + height, x : x + width]
        return np.pad(part, [(0, 0), (0, 0), (0, height - part.shape[2]), (0, width - part.shape[3])])


class MemoryCache(dict):
    def get(self, name, compute):
        if name not in self:
            self[name] = compute()
        return self[name]


def scene_of(pixels, tile, seed=0):
    height, width = pixels.shape[2:]
    windows = [
        (x, y, min(tile, width - x), min(tile, height - y))
        for y in range(0, height, tile)
        for x in range(0, width, tile)
    ]
    return Scene(seed, ArrayImagery(pixels), np.array(windows, np.int64), MemoryCache())


def labels_of(scene, objects=(), *, tiles=None, classes=1, changed=None):
    tiles = np.arange(len(scene.windows)) if tiles is None else np.array(tiles, np.int64)
    changed = np.zeros(len(tiles), bool) if changed is None else changed[tiles]
    return LabelledScene(scene, tiles, np.ones((len(tiles), classes), bool), changed, list(objects))


def ground(rng, width, height):
    coarse = rng.integers(70, 120, (3, height // 8 + 1, width // 8 + 1))
    texture = coarse.repeat(8, axis=1).repeat(8, axis=2)[:, :height, :width]
    return (texture + rng.integers(0, 15, (3, height, width))).astype(np.uint8)


def disc(x, y, radius=9, class_index=0):
    down, across = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return ObjectMask(class_index, x - radius, y - radius, down**2 + across**2 <= radius**2)


def draw(pixels, mask):
    height, width = mask.pixels.shape
    window = pixels[:, mask.y : mask.y + height, mask.x : mask.x + width]
    window[:, mask.pixels] = np.array(COLOURS[mask.class_index])[:, None]


def tank_farm(seed, *, width=192, height=128, tile=64, classes=1):
    """Discs on textured ground, every tile labelled."""
    rng = np.random.default_rng(seed)
    pixels = ground(rng, width, height)
    places = [(x, y) for y in range(22, height - 16, 42) for x in range(22, width - 16, 42)]
    objects = [
        disc(*(places[place] + rng.integers(-6, 7, 2)).tolist(), class_index=number % classes)
        for number, place in enumerate(rng.permutation(len(places))[: 2 * len(places) // 3])
    ]
    for mask in objects:
        draw(pixels, mask)
    return labels_of(scene_of(pixels[None], tile, seed), objects, classes=classes)


def town(seed, *, wanted="built", size=256, tile=32):
    """Tiles where a disc was built, razed, kept or never stood, under changed light. `wanted` is changed."""
    rng = np.random.default_rng(seed)
    before = ground(rng, size, size)
    after = before + np.uint8(12)
    corners = scene_of(before[None], tile).windows[:, :2].tolist()
    fates = rng.choice(["built", "razed", "kept", "empty"], len(corners), p=[0.2, 0.2, 0.2, 0.4])
    for (x, y), fate in zip(corners, fates, strict=True):
        for pixels, has_disc in ((before, fate in ("razed", "kept")), (after, fate in ("built", "kept"))):
            if has_disc:
                draw(pixels, disc(x + tile // 2, y + tile // 2, 11))
    return labels_of(scene_of(np.stack([before, after]), tile, seed), changed=fates == wanted)
