"""Where a network runs, and in what precision."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import torch
from numpy.typing import NDArray
from torch import Tensor

from tilewise_worker.learning.errors import LearningError

Result = TypeVar("Result")


def choose_device(name: str | None) -> torch.device:
    """The named device; by default CUDA when there is one, otherwise the CPU."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise LearningError(f"{name!r} is not a device. Use 'cpu' or 'cuda'.") from error
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise LearningError(f"This worker has no GPU called {name!r}. Check its driver, or use 'cpu'.")
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)  # or pinning memory would also start a context on the first GPU
    return device


@cache
def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)


def upload(array: NDArray[Any], device: torch.device) -> Tensor:
    """Copies to a GPU without waiting for the work that is queued there."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def halving_until_it_fits(work: Callable[[int], Result], batch: int, *, least: int = 1) -> tuple[int, Result]:
    """The first batch size, halving from the given one, at which `work` has enough memory; and its result."""
    while True:
        try:
            return batch, work(batch)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if batch <= least:
                raise LearningError(
                    "The worker ran out of memory, even with the smallest batch. "
                    "Free some memory on its device, or choose a smaller network or tile."
                ) from error
        batch //= 2


def is_out_of_memory(error: Exception) -> bool:
    """On the CPU, torch says so only in its message."""
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or "DefaultCPUAllocator" in str(error)
