"""The words that describe projects, in tables and in the API alike."""

from typing import Literal

Kind = Literal["objects", "change"]
Role = Literal["analyst", "reviewer", "admin"]
Strategy = Literal["auto", "dropout-variance", "k-center", "core-set", "bald", "random", "random-preselected"]
