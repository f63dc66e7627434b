"""Painting the ground from above: flat things, then shadows, then what casts them."""

from dataclasses import dataclass

import numpy as np
import shapely
from affine import Affine
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFilter

Points = NDArray[np.float64]
"""(points, 2): x and y."""
Colour = tuple[int, ...]
"""Red, green and blue; with a fourth value, translucent."""

_OVERSAMPLING = 2
_SHADE = (8, 14, 34)


@dataclass(frozen=True)
class Light:
    shadow: tuple[float, float]
    """Where the shadow of a point one pixel high falls, in pixels."""
    darkness: float
    gain: tuple[float, float, float]
    haze: float

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Light":
        angle, length = np.radians(rng.uniform(-150, -30)), rng.uniform(0.6, 1)
        red, green, blue = rng.uniform(0.94, 1.04) + rng.uniform(-0.03, 0.03, 3)
        shadow = (length * np.cos(angle), length * np.sin(angle))
        return cls(shadow, rng.uniform(0.5, 0.62), (red, green, blue), haze=rng.uniform(0.01, 0.08))

    def on_slope(self, colour: Colour, downhill: Points) -> Colour:
        """The colour of a surface that falls away in that direction."""
        away = float(downhill @ self.shadow / np.hypot(*downhill))
        return scaled(colour, 0.97 - 0.2 * away)


class Canvas:
    def __init__(self, ground: NDArray[np.float32], light: Light) -> None:
        """Starts from (size, size, 3) colours. Everything is drawn in scene pixels."""
        self.size = len(ground)
        self.light = light
        fine = (self.size * _OVERSAMPLING,) * 2
        self._image = Image.fromarray(_bytes(ground)).resize(fine, Image.Resampling.NEAREST)
        self._draw = ImageDraw.Draw(self._image, "RGBA")
        self._shadows = Image.new("L", fine)
        self._draw_shadow = ImageDraw.Draw(self._shadows)
        self._raised: list[tuple[Points, Colour]] = []

    def shows(self, frame: Affine, *, reach: float) -> bool:
        """Whether anything within `reach` of the frame's origin can be seen."""
        return bool(-reach < frame.c < self.size + reach and -reach < frame.f < self.size + reach)

    def paint(self, shape: Points, colour: Colour) -> None:
        self._draw.polygon(_fine(shape), fill=colour)

    def stroke(self, path: Points, colour: Colour, *, width: float) -> None:
        self._draw.line(_fine(path), fill=colour, width=round(width * _OVERSAMPLING), joint="curve")

    def paint_raised(self, shape: Points, colour: Colour) -> None:
        """Over all shadows."""
        self._raised.append((shape, colour))

    def cast_shadow(self, shape: Points, *, height: float, solid: bool = True) -> None:
        """A solid, convex thing stands on the ground; any other, such as a wing, hangs above it."""
        shadow = shape + np.multiply(self.light.shadow, height)
        if solid:
            shadow = shapely.get_coordinates(shapely.linestrings(np.vstack([shape, shadow])).convex_hull)
        self._draw_shadow.polygon(_fine(shadow), fill=round(255 * self.light.darkness))

    def photograph(self, rng: np.random.Generator) -> NDArray[np.uint8]:
        """(3, size, size), with the wear of surfaces and the blur, haze and noise of a camera."""
        self._image.paste(_SHADE, mask=self._shadows)
        for shape, colour in self._raised:
            self.paint(shape, colour)
        soft = self._image.reduce(_OVERSAMPLING).filter(ImageFilter.GaussianBlur(0.45))
        wear = 1 + 0.022 * noise(rng, self.size, scales=(2, 5, 14, 60))
        gain = np.array(self.light.gain, dtype=np.float32) * (1 - self.light.haze)
        haze = np.array([170, 185, 205], dtype=np.float32) * self.light.haze
        pixels = np.asarray(soft).transpose(2, 0, 1) * wear * gain[:, None, None] + haze[:, None, None]
        return _bytes(pixels + 1.6 * rng.standard_normal(wear.shape, dtype=np.float32))


def noise(rng: np.random.Generator, size: int, *, scales: tuple[int, ...]) -> NDArray[np.float32]:
    """(size, size) smooth noise of about unit spread, with features of these sizes in pixels."""
    total = np.zeros((size, size), dtype=np.float32)
    for scale in scales:
        coarse = rng.standard_normal((size // scale + 2,) * 2, dtype=np.float32)
        total += np.asarray(Image.fromarray(coarse).resize((size, size), Image.Resampling.BICUBIC))
    return total / np.float32(0.8 * len(scales) ** 0.5)


def place(frame: Affine, points: ArrayLike) -> Points:
    """From a frame's coordinates to the scene's."""
    return np.asarray(points, dtype=np.float64) @ [[frame.a, frame.d], [frame.b, frame.e]] + (
        frame.c,
        frame.f,
    )


def moved(frame: Affine, x: float, y: float, *, turn: float = 0) -> Affine:
    """A frame whose origin is at (x, y) of this one, turned by some degrees."""
    return frame @ Affine.translation(x, y) @ Affine.rotation(turn)


def rectangle(frame: Affine, left: float, top: float, right: float, bottom: float) -> Points:
    return place(frame, [(left, top), (right, top), (right, bottom), (left, bottom)])


def centred(frame: Affine, length: float, width: float) -> Points:
    return rectangle(frame, -length / 2, -width / 2, length / 2, width / 2)


def disc(frame: Affine, radius: float | NDArray[np.float64]) -> Points:
    """Ragged, if given a radius for each of its points."""
    angles = np.linspace(0, 2 * np.pi, np.size(radius) if np.ndim(radius) else 24, endpoint=False)
    return place(frame, np.column_stack([radius * np.cos(angles), radius * np.sin(angles)]))


def scaled(colour: Colour, factor: float) -> Colour:
    return tuple(min(round(value * factor), 255) for value in colour)


def pick(rng: np.random.Generator, colours: tuple[Colour, ...]) -> Colour:
    """One of the colours, a little lighter or darker."""
    return scaled(colours[rng.integers(len(colours))], rng.uniform(0.92, 1.08))


def _fine(points: Points) -> list[float]:
    return list((points * _OVERSAMPLING).ravel().tolist())


def _bytes(pixels: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.clip(pixels, 0, 255).astype(np.uint8)
