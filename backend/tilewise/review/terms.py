"""The words that describe reviews, in tables and in the API alike."""

from typing import Literal

Verdict = Literal["accepted", "corrected", "taken", "sent_back"]
"""`taken` puts the rival in the place of the tile's label."""
Cause = Literal["conflict", "disagreement", "sent_back", "revised"]
"""A tile that is `sent_back` waits for its analyst; the others wait for a reviewer."""
