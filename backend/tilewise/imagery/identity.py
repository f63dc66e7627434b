"""What makes two imports the same scene. A client can work it out before it sends anything."""

import hashlib
from collections.abc import Callable, Sequence

from tilewise.imagery.schemas import DateIn


def content_hash(dates: Sequence[DateIn], sha256_of: Callable[[int], str]) -> str:
    """Of its files' contents, whatever their names and order, and of how they are to be read."""
    digest = hashlib.sha256()
    for date in dates:
        for files in (date.parts, date.pan, date.sidecars):
            digest.update("".join(sorted(map(sha256_of, files))).encode())
        if date.crs or date.bands:
            digest.update(f"{(date.crs or '').upper()} {date.bands}".encode())
    return digest.hexdigest()
