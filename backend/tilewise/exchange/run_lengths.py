"""Run lengths, as COCO and Label Studio pack them. A list of runs alternates between outside and inside."""

from collections.abc import Iterator, Sequence

import numpy as np
from shapely import MultiPolygon

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.raster.outlines import trace

MAX_PIXELS = 2**28
"""In the columns, or rows, that one object spans."""
MAX_RUNS = 1_000_000

_MAX_CHARACTERS_PER_RUN = 12
_CHANNELS = 4


def outline_of_runs(counts: Sequence[int], *, width: int, height: int, by_column: bool) -> MultiPolygon:
    if len(counts) > MAX_RUNS:
        raise TooLargeError(f"It has more than the limit of {MAX_RUNS:,} runs. Split it.")
    if not counts or min(counts) < 0 or sum(counts) != width * height:
        raise InvalidInputError(
            f"It has run lengths that do not add up to its {width} × {height} pixels. Export it again."
        )
    runs = np.cumsum(counts)[: len(counts) // 2 * 2].reshape(-1, 2)
    runs = runs[runs[:, 0] < runs[:, 1]]
    if not len(runs):
        return MultiPolygon()
    line = height if by_column else width
    first, last = int(runs[0, 0] // line), int(-(-runs[-1, 1] // line))
    if (last - first) * line > MAX_PIXELS:
        raise TooLargeError(
            f"It spans {last - first:,} lines of {line:,} pixels; the limit is {MAX_PIXELS:,} pixels. "
            "Split it, or export it as polygons."
        )
    lengths = np.diff([first * line, *runs.flat, last * line])
    lines = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(-1, line)
    marked = np.flatnonzero(lines.any(axis=0))
    start, pixels = int(marked[0]), lines[:, marked[0] : marked[-1] + 1]
    return trace(first, start, pixels.T) if by_column else trace(start, first, pixels)


def coco_runs(text: str) -> list[int]:
    """From COCO's text form; empty if it is malformed.

    A character holds five bits of a signed number, lowest first, and a flag that more follow.
    From the fourth on, a number is the difference from the run two before.
    """
    counts: list[int] = []
    value = length = 0
    for character in text:
        code = ord(character) - ord("0")
        if not 0 <= code < 64 or length == _MAX_CHARACTERS_PER_RUN:
            return []
        value |= (code & 0x1F) << 5 * length
        length += 1
        if not code & 0x20:
            if code & 0x10:
                value -= 1 << 5 * length
            counts.append(value + counts[-2] if len(counts) > 2 else value)
            value = length = 0
    return [] if length else counts


def brush_runs(packed: Sequence[int]) -> list[int]:
    """From a Label Studio brush; empty if malformed.

    Its RGBA pixels are inside above half of the highest opacity, which is 1 in masks that scripts made.
    """
    alphas, position = [], 0
    try:
        for value, repeats in _brush_values(bytes(packed)):
            if pixels := (position + repeats) // _CHANNELS - position // _CHANNELS:
                alphas.append((value, pixels))
            position += repeats
    except ValueError:
        return []
    counts, half = [0], max((value for value, _ in alphas), default=0) / 2
    for value, pixels in alphas:
        if (value > half) != (len(counts) % 2 == 0):
            counts.append(0)
        counts[-1] += pixels
    return counts


def _brush_values(packed: bytes) -> Iterator[tuple[int, int]]:
    """The bit stream of @thi.ng/rle-pack: a header, then blocks of one repeated value or of plain ones."""
    bits, place = f"{int.from_bytes(packed):0{8 * len(packed)}b}", 0

    def take(size: int) -> int:
        nonlocal place
        place += size
        return int(bits[place - size : place], 2)

    left, value_size = take(32), take(5) + 1
    length_sizes = [take(4) + 1 for _ in range(4)]
    while left > 0:
        repeats, length = take(1), take(length_sizes[take(2)]) + 1
        left -= length
        for _ in range(1 if repeats else length):
            yield take(value_size), length if repeats else 1
