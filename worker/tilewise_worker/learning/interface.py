"""All that the loop knows of learning. The two kinds of project differ only behind `Learner`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Progress = Callable[[float], None]
"""Told the share done, from 0 to 1, on the calling thread. It may raise to stop the work."""


class Imagery(Protocol):
    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    def read(self, x: int, y: int, width: int, height: int) -> NDArray[np.uint8]:
        """(dates, 3, height, width) normalised RGB; zero where there is no data and beyond the scene.

        One date for objects; before and after for change. Safe to call from several threads.
        """


class ArrayCache(Protocol):
    """Keeps what depends only on one scene's pixels and tiles, such as frozen features."""

    def get(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]: ...


@dataclass(frozen=True)
class Scene:
    seed: int
    """With a tile's position, seeds that tile's randomness, so that no result depends on sharding."""
    imagery: Imagery
    windows: NDArray[np.int64]
    """(tiles, 4): x, y, width and height of each tile. They lie on a grid from (0, 0), cut at the scene's
    right and bottom edges; tiles with no data are left out."""
    cache: ArrayCache


@dataclass(frozen=True)
class ObjectMask:
    class_index: int
    x: int
    y: int
    pixels: NDArray[np.bool_]
    """(height, width), with its top-left corner at (x, y) in the scene."""


@dataclass(frozen=True)
class LabelledScene:
    scene: Scene
    tiles: NDArray[np.int64]
    """(labelled,) rows of `scene.windows`. Pixels outside these tiles are unknown, not background."""
    asked: NDArray[np.bool_]
    """(labelled, classes): the classes that each label speaks for. Change has one class."""
    changed: NDArray[np.bool_]
    """(labelled,) the answers of a change project; all false for objects."""
    objects: Sequence[ObjectMask]
    """The scene's objects, whole, even where they reach beyond the labelled tiles; none for change."""


@dataclass(frozen=True)
class Checkpoint:
    weights: bytes
    """In safetensors form."""
    description: dict[str, Any]
    """JSON: architecture, training settings and decision thresholds."""


@dataclass(frozen=True)
class Scan:
    """One model's view of some tiles. Embeddings of different models are not comparable."""

    response: NDArray[np.float32]
    """(tiles,) mean predicted probability."""
    variance: NDArray[np.float32]
    """(tiles,) variance between dropout passes."""
    bald: NDArray[np.float32]
    """(tiles,) mutual information between prediction and weights."""
    uncertainty: NDArray[np.float32]
    """(tiles,) the score that serves the default strategy best for this kind of model."""
    embedding: NDArray[np.float16]
    """(tiles, dimensions), at most 128."""


@dataclass(frozen=True)
class Finding:
    """An object that a model found, or a tile that it takes to have changed."""

    tile: int
    """The row of the scene's windows that it counts in."""
    margin: float
    """How far its logit lies above the checkpoint's threshold."""
    mask: ObjectMask | None
    """None for change."""


@dataclass(frozen=True)
class Verdict(Finding):
    """A finding or a labelled positive, set against the other.

    With a margin above zero it is a hit if true and a false alarm if not; otherwise a true one is a miss.
    A positive that no threshold would find has a margin of minus infinity. A true one has the label's mask.
    """

    true: bool


@dataclass(frozen=True)
class Patch:
    """What a model makes of some neighbouring tiles."""

    window: tuple[int, int, int, int]
    """Around those tiles. No two patches of a scene overlap."""
    probabilities: NDArray[np.float32]
    """(classes, height, width)."""
    found: Sequence[tuple[Finding, float]]
    """Each with a score from 0 to 1. An object is whole, and in only one of the patches that it reaches."""


Predictor = Callable[[Scene, NDArray[np.int64], Progress], Iterator[Patch]]
"""Goes over the given rows of a scene's windows."""


class Learner(Protocol):
    def train(
        self, labelled: Sequence[LabelledScene], *, parent: Checkpoint | None, seed: int, progress: Progress
    ) -> Checkpoint | None:
        """None if the labels cannot teach anything yet, as when none is positive."""

    def scan(
        self,
        checkpoint: Checkpoint | None,
        scenes: Sequence[Scene],
        *,
        progress: Progress,
        rows: Sequence[NDArray[np.int64]] | None = None,
    ) -> Iterator[Scan]:
        """One scan per scene, in order, as each is done: of the given rows of its windows, or of all.

        With no checkpoint: pretrained embeddings, zero scores.
        """

    def scan_costs(
        self, windows: NDArray[np.int64], *, seen: NDArray[np.bool_], density: NDArray[np.float64] | float = 1
    ) -> NDArray[np.float64]:
        """(tiles,) shares of what a ranking may scan, which takes two cores a few seconds.

        `seen` marks the tiles that any model of this network has scanned. `density` is the share of the
        tiles in each one's cell that are to be scanned at all.
        """

    def evaluate(
        self, checkpoint: Checkpoint, labelled: Sequence[LabelledScene], *, progress: Progress
    ) -> NDArray[np.int64]:
        """(labelled tiles, 3): true positives, false positives and misses, at the checkpoint's threshold."""

    def find(
        self,
        checkpoint: Checkpoint,
        places: Sequence[tuple[Scene, NDArray[np.int64]]],
        *,
        progress: Progress,
        above: float = 0,
    ) -> Iterator[list[Finding]]:
        """For each scene, what has a margin above this and reaches into the given rows of its windows."""

    def predictor(self, checkpoint: Checkpoint) -> Predictor:
        """Loads the model, once for any number of scenes."""

    def judge(
        self, checkpoint: Checkpoint, labelled: Sequence[LabelledScene], *, progress: Progress
    ) -> Iterator[list[Verdict]]:
        """For each scene, what `evaluate` counts, and also what a lower threshold would add."""
