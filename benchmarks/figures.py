"""A measured figure beside its target."""

from dataclasses import dataclass

LEEWAY = 1.2
"""For noise: ten times the work may take twelve times as long."""


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    beside: str = ""
    """A peer or a baseline, from the same run."""
    ratio: float | None = None
    peak: int | None = None
    """In bytes."""
    target: str = ""
    met: bool | None = None
    """None if there is no target."""


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.{1 if seconds >= 10 else 2}f} s"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def within(what: str, seconds: float, *, limit: float | None = None, peak: int | None = None) -> Figure:
    target = f"≤ {duration(limit)}" if limit else ""
    return Figure(what, duration(seconds), peak=peak, target=target, met=seconds <= limit if limit else None)


def faster(
    what: str, seconds: float, *, peer: str, peer_seconds: float, times: float | None, peak: int | None = None
) -> Figure:
    ratio = peer_seconds / seconds
    target, met = (f"≥ {times:g}×", ratio >= times) if times else ("", None)
    return Figure(what, duration(seconds), f"{peer}: {duration(peer_seconds)}", ratio, peak, target, met)


def growth(what: str, *, usual: float, large: float, times: float = 10, peak: int | None = None) -> Figure:
    """Takes the seconds at the usual size, and at `times` that size."""
    beside, ratio = f"at 1/{times:g} the size: {duration(usual)}", large / usual
    return Figure(what, duration(large), beside, ratio, peak, "linear or less", ratio <= LEEWAY * times)
