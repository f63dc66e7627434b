"""The words that describe jobs, in tables and in the API alike."""

from typing import Literal

JobKind = Literal[
    "collect",
    "ingest",
    "import",
    "export",
    "suggest",
    "train",
    "rank",
    "scan",
    "sample",
    "adopt",
    "preview",
    "predict",
    "report",
    "compare",
]
JobState = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Queue = Literal["data", "model", "interactive"]
