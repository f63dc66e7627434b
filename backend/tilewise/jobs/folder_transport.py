"""Kombu's filesystem transport, with messages that appear whole.

Kombu creates a message's file and then fills it, and a worker that polls in between dies on the empty file.
"""

import json
import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: dict[str, Any], **kwargs: Any) -> None:  # type: ignore[override, unused-ignore]
        partial = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}")
        partial.write_text(json.dumps(payload), encoding="utf-8")
        partial.replace(partial.with_name(f"{partial.name}.{queue}.msg"))


class Transport(filesystem.Transport):
    Channel = Channel
