"""Response, variance over ten dropout passes and embedding with baal, on one core: FOLDER

Reads `weights.safetensors` and `tiles.npy` there, and writes `baal.npz`.
"""

import sys
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import torch
from baal.bayesian.caching_utils import MCCachingModule
from baal.bayesian.dropout import MCDropoutModule
from baal.modelwrapper import ModelWrapper, TrainingArgs
from safetensors.torch import load_file
from torch import Tensor, nn

from tilewise_worker.learning.dropout import PASSES
from tilewise_worker.learning.objects.network import BODY, DROPOUT
from tilewise_worker.learning.objects.scores import pooled_embedding
from tilewise_worker.learning.objects.unet import Encoder, OutliningUNet


class WithDropout(nn.Module):
    """The layers that a scan runs, with dropout as a layer for baal to find."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.network, self.dropout = OutliningUNet(Encoder(), 1), nn.Dropout2d(DROPOUT)
        self.network.restore(load_file(weights))

    def forward(self, pixels: Tensor) -> Tensor:
        self.features = self.network.features(pixels)
        return self.network.head(self.dropout(self.features))[:, BODY].sigmoid()


def scan(folder: Path, *, caching: bool) -> tuple[float, list[float]]:
    """The median seconds of a tile, and each tile's response."""
    network, seconds, responses = WithDropout(folder / "weights.safetensors").eval(), [], []
    with (
        MCCachingModule(network) if caching else nullcontext(network) as cached,
        MCDropoutModule(cached) as model,
    ):
        wrapper = ModelWrapper(model, TrainingArgs(use_cuda=False, replicate_in_memory=False))
        for tile in np.load(folder / "tiles.npy")[: None if caching else 3]:
            start = time.perf_counter()
            passes = wrapper.predict_on_batch(torch.from_numpy(tile[None]).float(), PASSES)
            response, _, _ = passes.mean(), passes.var(dim=-1).mean(), pooled_embedding(network.features)
            seconds.append(time.perf_counter() - start)
            responses.append(float(response))
    return float(np.median(seconds)), responses


if __name__ == "__main__":
    torch.set_num_threads(1)
    home = Path(sys.argv[1])
    with_caching, response = scan(home, caching=True)
    np.savez(home / "baal.npz", caching=with_caching, plain=scan(home, caching=False)[0], response=response)
