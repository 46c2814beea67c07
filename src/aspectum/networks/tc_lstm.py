"""The target-connection LSTM of Tang, Qin, Feng and Liu (2016)."""

import torch
from torch import Tensor, nn

from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_mean, token_mask
from aspectum.networks.reader import Reader
from aspectum.networks.settings import ReaderSettings
from aspectum.networks.td_lstm import through_aspect


class TcLstm(nn.Module):
    """As td_lstm, but every word is read together with the mean of the aspect's vectors."""

    def __init__(self, width: int, classes: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.hidden, self.read = settings.hidden, Reader(2 * width, settings)
        self.classify = nn.Linear(self.read.width, classes)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        states = self.read(connected(words, batch), token_mask(batch)[batch.passage])  # (B, T, 2h)
        rows = torch.arange(states.shape[0], device=states.device)
        return self.classify(through_aspect(states, rows, batch.offset, self.hidden))


def connected(words: Tensor, batch: Batch) -> Tensor:
    """(B, T, 2 d): each word's vector, and then the aspect's."""
    words = words.index_select(0, batch.passage)
    return torch.cat([words, aspect_mean(words, batch)[:, None].expand_as(words)], 2)
