"""Fine-tuning takes steps of the same length in every precision."""

import numpy as np
import pytest
import torch
from pytorch_lightning.plugins import MixedPrecision

from aspectum.networks.settings import EncoderSettings
from aspectum.training.inputs import Inputs, Objective
from aspectum.training.options import FitOptions
from aspectum.training.trainer import train_network


class SteepRows(Inputs):
    lengths = np.ones(1, np.int64)

    def batch(self, rows):
        return np.full((1, 4), 50, np.float32), np.zeros(1, np.int64)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed", "16-mixed"])
def test_a_steep_gradient_is_clipped_to_length_one(precision):
    network = torch.nn.Linear(4, 2, bias=False)
    torch.nn.init.zeros_(network.weight)
    settings = EncoderSettings(
        epochs=1, batch_size=1, optimizer="sgd", learning_rate=0.9, weight_decay=0
    )
    # Lightning picks float16 only on a GPU, so its plugin is given by hand.
    scaler = torch.amp.GradScaler("cpu", init_scale=64) if precision == "16-mixed" else None
    plugins = [] if precision == "32-true" else [MixedPrecision(precision, "cpu", scaler)]
    options = FitOptions(trainer={"accelerator": "cpu", "plugins": plugins})
    train_network(network, SteepRows(), SteepRows(), Objective(), settings, options)
    # The only step lies half-way through training, where the rate has fallen from 0.9 to 0.5.
    assert network.weight.norm().item() == pytest.approx(0.5, rel=0.01)
