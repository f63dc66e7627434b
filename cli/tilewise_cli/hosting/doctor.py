"""What an installation needs, checked one thing at a time. Each check says what it found, or raises."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, get_args

from sqlalchemy import select

from tilewise import schema
from tilewise.errors import TilewiseError, UnavailableError
from tilewise.imagery.tables import Scene
from tilewise.jobs import presence
from tilewise.jobs.terms import Queue
from tilewise.service import Service
from tilewise_worker.learning.errors import LearningError

LEAST_FREE_BYTES = 2**30


class Finding(NamedTuple):
    subject: str
    well: bool
    text: str


def examine(service: Service) -> Iterator[Finding]:
    checks: dict[str, Callable[[Service], str]] = {
        "database": _database,
        "broker": _broker,
        "files": _files,
        "disk": _disk,
        **{f"{queue} workers": partial(_workers, queue=queue) for queue in get_args(Queue)},
        "GPU": _device,
        "weights": _weights,
    }
    for subject, check in checks.items():
        try:
            yield Finding(subject, True, check(service))
        except (TilewiseError, LearningError) as error:
            yield Finding(subject, False, str(error))
        except Exception as error:  # whatever a driver raises is the diagnosis
            yield Finding(subject, False, f"{type(error).__name__}: {str(error).partition(chr(10))[0]}")


def _database(service: Service) -> str:
    schema.require_current(service.database)
    return f"{service.database.engine.dialect.name}, with this release's tables."


def _broker(service: Service) -> str:
    service.broker.check()
    return "Redis answers." if service.settings.broker_url else "A folder."


def _files(service: Service) -> str:
    service.files.check()
    with service.database.reading() as db:
        scenes = db.scalars(select(Scene).where(Scene.description.is_not(None))).all()
    if lost := [scene.name for scene in scenes if not all(map(service.files.exists, scene.raster_keys))]:
        raise UnavailableError(
            f"{len(lost):,} scenes have no raster here, such as {lost[0]}. All processes need one store."
        )
    return f"Writable, with the rasters of all {len(scenes):,} scenes."


def _disk(service: Service) -> str:
    free = shutil.disk_usage(service.settings.data).free
    found = f"{free / 2**30:,.1f} GiB free in {service.settings.data}."
    if free < LEAST_FREE_BYTES:
        raise UnavailableError(f"Only {found} Free some space.")
    return found


def _workers(service: Service, queue: Queue) -> str:
    with service.database.reading() as db:
        workers = presence.serving(db, queue=queue)
    if not workers:
        raise UnavailableError(
            f"None is running. Start `tilewise serve`, or `tilewise worker --queue {queue}`."
        )
    return ", ".join(f"{one.name} on {one.device}" if one.device else one.name for one in workers)


def _device(service: Service) -> str:
    import torch

    from tilewise_worker.learning.devices import choose_device, fast_dtype

    device = choose_device(service.settings.device)
    torch.ones(8, 8, device=device).square().sum().item()  # a driver that is too old fails only in use
    name = (
        torch.cuda.get_device_name(device) if device.type == "cuda" else "None is used; models run on the CPU"
    )
    return f"{name}, in {str(fast_dtype(device)).removeprefix('torch.')}."


def _weights(service: Service) -> str:
    from safetensors import safe_open

    from tilewise_worker.learning import pretrained

    for name in pretrained.PUBLISHERS:
        with safe_open(pretrained.locate(name, service.settings.weights), "numpy"):  # type: ignore[no-untyped-call, unused-ignore]
            pass
    return f"All {len(pretrained.PUBLISHERS)} are in {service.settings.weights or 'the download cache'}."
