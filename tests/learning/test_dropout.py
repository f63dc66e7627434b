import math

import numpy as np
import pytest
import torch

from tilewise_worker.learning import dropout


def test_variance_is_between_passes():
    passes = torch.tensor([[0.2, 0.5], [0.8, 0.5]])
    assert dropout.variance(passes).tolist() == pytest.approx([0.09, 0])


def test_bald_is_high_only_where_confident_passes_disagree():
    passes = torch.tensor([[0.0, 0.5, 1.0, 0.2], [1.0, 0.5, 1.0, 0.8]])
    expected = [math.log(2), 0, 0, math.log(2) + 0.2 * math.log(0.2) + 0.8 * math.log(0.8)]
    assert dropout.bald(passes).tolist() == pytest.approx(expected, abs=1e-5)


def test_masks_drop_at_the_rate_and_differ_by_seed_tile_and_pass():
    windows = np.array([[0, 0, 64, 64], [64, 0, 64, 64], [0, 64, 64, 64]])
    keys = np.concatenate([dropout.tile_keys(seed, windows) for seed in (-1, 0, 1, 2**63)])
    kept = dropout.kept_channels(keys, 128, 0.25)
    assert kept.mean() == pytest.approx(0.75, abs=0.015)
    assert len(np.unique(kept.reshape(-1, 128), axis=0)) == 12 * dropout.PASSES
