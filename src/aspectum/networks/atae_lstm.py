"""The attention-based LSTM with aspect embedding (Wang, Huang, Zhu and Zhao 2016)."""

import torch
from torch import Tensor, nn

from aspectum.networks.attention import MaskedSoftmax
from aspectum.networks.batch import Batch
from aspectum.networks.network import token_mask, weighted_sum
from aspectum.networks.reader import Reader
from aspectum.networks.settings import ReaderSettings
from aspectum.networks.tc_lstm import connected


class AtaeLstm(nn.Module):
    """α = softmax(w · tanh(W h)), r = Σ α h, and then tanh(Wp r + Wx h_last).

    The paper's score has a second half for the aspect. That adds one number to every word's score,
    which the softmax cancels, so it is left out. The aspect is the mean of its words' vectors.
    """

    def __init__(self, width: int, classes: int, settings: ReaderSettings) -> None:
        super().__init__()
        h = settings.hidden
        self.read, self.softmax = Reader(2 * width, settings, directions=1), MaskedSoftmax()
        self.score = nn.Sequential(nn.Linear(h, h, bias=False), nn.Tanh(), nn.Linear(h, 1, False))
        self.combine, self.classify = nn.Linear(2 * h, h, bias=False), nn.Linear(h, classes)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        mask = token_mask(batch)[batch.passage]  # (B, T)
        return self.classify(self.summary(self.read(connected(words, batch), mask), mask))

    def summary(self, states: Tensor, mask: Tensor) -> Tensor:
        """(B, h), from (B, T, h)."""
        read = weighted_sum(self.softmax(self.score(states).squeeze(2), mask), states)
        last = states[torch.arange(states.shape[0], device=states.device), mask.sum(1) - 1]
        return self.combine(torch.cat([read, last], 1)).tanh()
