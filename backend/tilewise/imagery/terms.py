"""The words that describe scenes and tiles, in tables and in the API alike."""

from typing import Literal

SceneRole = Literal["pool", "evaluation", "archived"]
SceneState = Literal["ingesting", "ready", "failed"]
TileRole = Literal["pool", "evaluation", "excluded", "outside", "archived"]
TileState = Literal["unlabelled", "labelled", "skipped"]
