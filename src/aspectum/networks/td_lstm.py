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
        inside = (batch.offset == 0).int()  # (B, T)
        first, last = inside.argmax(1), inside.cumsum(1).argmax(1)  # (B,)
        forward = states[batch.passage, last][:, : self.hidden]  # (B, hidden)
        backward = states[batch.passage, first][:, self.hidden :]
        return self.classify(torch.cat([forward, backward], 1))
