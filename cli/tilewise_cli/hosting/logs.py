"""Logs on standard error: sentences for a person, or a JSON object a line for a collector."""

import logging
from typing import Literal

from pythonjsonlogger.json import JsonFormatter


def configure(form: Literal["text", "json"]) -> None:
    handler = logging.StreamHandler()
    if form == "json":
        renamed = {"levelname": "level", "name": "logger"}
        handler.setFormatter(
            JsonFormatter(
                "%(levelname)s %(name)s %(process)d %(message)s", rename_fields=renamed, timestamp="time"
            )
        )
        logging.captureWarnings(True)
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S", handlers=[handler]
    )
    for package in ("tilewise", "tilewise_cli", "tilewise_worker"):
        logging.getLogger(package).setLevel(logging.INFO)
    # A line for each request would bury the rest in a terminal.
    logging.getLogger("tilewise.requests").setLevel(logging.INFO if form == "json" else logging.WARNING)
