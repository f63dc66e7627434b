"""Settings, read from TILEWISE_* variables."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_SCHEMES = {"database_url": ("postgresql", "postgres"), "broker_url": ("redis",), "files_url": ("s3",)}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TILEWISE_", env_ignore_empty=True, hide_input_in_errors=True
    )

    data: Path = Field(default_factory=lambda: user_data_path("tilewise", appauthor=False))
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    files_url: str | None = None
    cache_bytes: int = Field(default=50 * 2**30, ge=0)
    public_url: HttpUrl | None = None
    import_folders: Annotated[list[Path], NoDecode] = []
    watch_seconds: int = Field(default=60, gt=0)
    weights: Path | None = None
    device: str | None = None
    max_upload_bytes: int = Field(default=64 * 2**30, gt=0)
    lease_seconds: int = Field(default=300, gt=0)
    job_silence_seconds: int = Field(default=30, ge=3)
    kept_models: int = Field(default=10, ge=1)
    log_format: Literal["text", "json"] = "text"
    metrics_token: str | None = Field(default=None, min_length=16, repr=False)

    @field_validator("data")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @field_validator("import_folders", mode="before")
    @classmethod
    def _listed_like_path(cls, folders: str | list[Path]) -> list[Path]:
        listed = filter(None, folders.split(os.pathsep)) if isinstance(folders, str) else folders
        return [Path(folder).expanduser().absolute() for folder in listed]

    @field_validator("database_url", "broker_url", "files_url")
    @classmethod
    def _supported(cls, url: str | None, about: ValidationInfo) -> str | None:
        schemes = _SCHEMES[about.field_name or ""]
        if url and not url.startswith(schemes):
            raise ValueError(f"it must start with {schemes[0]}://, or be left unset")
        return url

    @property
    def lease_lifetime(self) -> timedelta:
        return timedelta(seconds=self.lease_seconds)
