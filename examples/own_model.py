"""A model from outside the package. With arguments, this file is the `aspectum` command:

python examples/own_model.py train -m model=gated,td_lstm seed=0,1
"""

import sys

import torch
from torch import Tensor, nn

import aspectum
from aspectum.models.checks import check_model
from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_mean, token_mask
from aspectum.networks.settings import RecurrentSettings


class GatedSettings(RecurrentSettings, frozen=True):
    features: int = 64


@aspectum.register("gated")
class Gated(nn.Module):
    """The aspect opens a gate on each word's features, and the strongest of each decides."""

    def __init__(self, width: int, classes: int, settings: GatedSettings) -> None:
        super().__init__()
        self.content = nn.Linear(width, settings.features)
        self.gate = nn.Linear(2 * width, settings.features)
        self.classify = nn.Linear(settings.features, classes)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        words = states[batch.passage]  # (B, T, width)
        aspect = aspect_mean(words, batch)[:, None].expand_as(words)
        gated = self.content(words).tanh() * self.gate(torch.cat([words, aspect], 2)).sigmoid()
        filled = token_mask(batch)[batch.passage, :, None]  # (B, T, 1)
        return self.classify(torch.where(filled, gated, -1).amax(1))  # (B, classes)


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(aspectum.main())
    run = aspectum.train("model=gated", "model.features=32", "epochs=4", "plots=false")
    check_model(run.model)
    print(aspectum.load(run.checkpoint).predict("The staff were rude", "staff"))
