"""The words that describe leases, in tables and in the API alike."""

from typing import Literal

Purpose = Literal["label", "sent_back", "second_opinion", "review"]
