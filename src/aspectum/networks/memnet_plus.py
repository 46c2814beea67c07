"""Hops of attention in which the aspect decides which words rank first.

Shapes: S passages, T tokens, B aspects, d numbers a memory.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectum.networks.attention import MaskedSoftmax
from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_mean, token_mask, weighted_sum
from aspectum.networks.settings import MemNetEncoderSettings, MemNetPlusSettings

_REACH = 24  # tokens further from the aspect share one position


class MemNetPlus(nn.Module):
    """score = memory · W query + position · W query + a bias for the position − barriers."""

    def __init__(
        self, width: int, classes: int, settings: MemNetPlusSettings | MemNetEncoderSettings
    ) -> None:
        super().__init__()
        self.hops, self.scale = settings.hops, width**-0.5
        self.start = nn.Linear(width, width)
        self.ask = nn.Linear(width, width)
        self.softmax = MaskedSoftmax()
        self.update = nn.GRUCell(width, width)
        self.classify = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, classes))
        self.positions = self.barriers = None
        if settings.attention.positions:
            self.positions = nn.Linear(width, 2 * _REACH + 1)
            self.positions.weight.data.zero_()
            self.positions.bias.data = -torch.arange(-_REACH, _REACH + 1).abs() / 8
        if settings.attention.barriers:
            self.barriers = nn.Linear(width, 2)  # for a word before the aspect, and one after it
            self.barriers.bias.data.fill_(-3)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        memory = states.index_select(0, batch.passage)  # (B, T, d)
        mask = token_mask(batch)[batch.passage]  # (B, T)
        query = torch.tanh(self.start(aspect_mean(memory, batch)))  # (B, d)
        cost = crossed(functional.softplus(self.barriers(states)), batch) if self.barriers else 0
        place = batch.offset.clamp(-_REACH, _REACH) + _REACH  # (B, T)
        for _ in range(self.hops):
            asked = self.ask(query).unsqueeze(1) * self.scale  # (B, 1, d)
            scores = (asked @ memory.transpose(1, 2)).squeeze(1) - cost  # (B, T)
            if self.positions:
                scores = scores + self.positions(query).gather(1, place)
            query = self.update(weighted_sum(self.softmax(scores, mask), memory), query)
        return self.classify(query)  # (B, classes)


def crossed(heights: Tensor, batch: Batch) -> Tensor:
    """(B, T): the barriers (S, T, 2) on the way from the aspect to each word, added up."""
    before, after = heights.cumsum(1).index_select(0, batch.passage).unbind(2)  # (B, T)
    nearest = torch.arange(before.shape[1], device=before.device) - batch.offset
    return torch.where(
        batch.offset < 0, before.gather(1, nearest) - before, after - after.gather(1, nearest)
    )
