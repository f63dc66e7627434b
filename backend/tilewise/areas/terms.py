"""The words that describe areas, in tables and in the API alike."""

from typing import Literal

AreaKind = Literal["interest", "exclusion"]
