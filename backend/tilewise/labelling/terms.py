"""The words that describe labels, in tables and in the API alike."""

from typing import Literal

Answer = Literal["outlined", "changed", "unchanged", "skipped", "partial"]
"""`partial` is an import's: it brings objects, and leaves its tile as it was."""
SkipReason = Literal["unsure", "cloud", "no_data", "misaligned"]
LabelSource = Literal["machine", "import", "analyst", "reviewer"]  # weakest first
Conflict = Literal["stale", "outranked"]
Origin = Literal["drawn", "proposal", "fixed_proposal", "assisted"]
Outcome = Literal["added", "changed", "removed", "merged", "conflict", "kept"]
"""A second opinion's edits are only `kept`."""
