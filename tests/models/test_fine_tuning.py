"""Fine-tuning takes steps of the same length in every precision."""

import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins import MixedPrecision

from aspectum.models.neural.inputs import Inputs, TrainingSettings
from aspectum.models.neural.module import Classifier


class SteepRows(Inputs):
    lengths, train_size = np.ones(2, np.int64), 1

    def batch(self, rows):
        return (np.full((1, 4), 50, np.float32),), np.zeros(1, np.int64)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed", "16-mixed"])
def test_a_steep_gradient_is_clipped_to_length_one(precision):
    network = torch.nn.Linear(4, 2, bias=False)
    torch.nn.init.zeros_(network.weight)
    settings = TrainingSettings(1, 1, None, "sgd", 0.9, 0, 0)
    # Lightning picks float16 only on a GPU, so its plugin is given by hand.
    scaler = torch.amp.GradScaler("cpu", init_scale=64) if precision == "16-mixed" else None
    plugins = [] if precision == "32-true" else [MixedPrecision(precision, "cpu", scaler)]
    pl.Trainer(
        accelerator="cpu", max_epochs=1, barebones=True, plugins=plugins, limit_val_batches=0
    ).fit(Classifier(network, SteepRows(), settings, 0, fine_tuning=True))
    # The only step lies half-way through training, where the rate has fallen from 0.9 to 0.5.
    assert network.weight.norm().item() == pytest.approx(0.5, rel=0.01)
