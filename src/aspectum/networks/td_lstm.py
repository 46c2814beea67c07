"""The target-dependent LSTM of Tang, Qin, Feng and Liu (2016)."""

import torch
from torch import Tensor, nn

from aspectum.networks.batch import Batch
from aspectum.networks.settings import RecurrentSettings


class TdLstm(nn.Module):
    """One LSTM has read from the start through the aspect, the other from the end through it."""

    def __init__(self, width: int, classes: int, settings: RecurrentSettings) -> None:
        super().__init__()
        self.hidden, self.classify = settings.hidden, nn.Linear(width, classes)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return self.classify(through_aspect(states, batch.passage, batch.offset, self.hidden))


def through_aspect(states: Tensor, rows: Tensor, offset: Tensor, hidden: int) -> Tensor:
    """(B, 2 hidden): the forward state at each aspect's end, and the backward one at its start."""
    inside = (offset == 0).int()  # (B, T)
    first, last = inside.argmax(1), inside.cumsum(1).argmax(1)  # (B,)
    return torch.cat([states[rows, last][:, :hidden], states[rows, first][:, hidden:]], 1)
