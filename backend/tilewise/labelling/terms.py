"""The words that describe labels, in tables and in the API alike."""

from typing import Literal

Answer = Literal["outlined", "changed", "unchanged", "skipped"]
SkipReason = Literal["unsure", "cloud", "no_data", "misaligned"]
LabelSource = Literal["machine", "import", "analyst", "reviewer"]  # weakest first
Conflict = Literal["stale", "outranked"]
Origin = Literal["drawn", "proposal", "fixed_proposal", "assisted"]
Outcome = Literal["added", "changed", "removed", "merged", "conflict"]
