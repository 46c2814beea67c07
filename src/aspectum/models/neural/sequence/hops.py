"""Hops of attention in which the aspect decides which words rank first.

Shapes: S passages, T tokens, B aspects, d numbers a memory, K hops.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectum.models.neural.sequence.passages import Batch
from aspectum.models.neural.sequence.settings import Attention

_REACH = 24  # tokens further from the aspect share one position
_DROPOUT = 0.2


def padding(batch: Batch) -> Tensor:
    """(B, T), true where an aspect's passage has ended."""
    steps = torch.arange(batch.offset.shape[1], device=batch.offset.device)
    return steps >= batch.lengths[batch.passage, None]


def aspect_mean(memory: Tensor, batch: Batch) -> Tensor:
    """(B, d), from each aspect's own copy of its passage (B, T, d)."""
    inside = (batch.offset == 0).to(memory.dtype)
    return ((inside / inside.sum(1, keepdim=True))[:, None] @ memory)[:, 0]


class Hops(nn.Module):
    """score = memory · W query + position · W query + a bias for the position − barriers."""

    def __init__(self, width: int, hops: int, classes: int, attention: Attention) -> None:
        super().__init__()
        self.hops, self.scale = hops, width**-0.5
        self.start = nn.Linear(width, width)
        self.ask = nn.Linear(width, width)
        self.update = nn.GRUCell(width, width)
        self.classify = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(width, classes))
        self.positions = self.barriers = None
        if attention.positions:
            self.positions = nn.Linear(width, 2 * _REACH + 1)
            self.positions.weight.data.zero_()
            self.positions.bias.data = -torch.arange(-_REACH, _REACH + 1).abs() / 8
        if attention.barriers:
            self.barriers = nn.Linear(width, 2)  # for a word before the aspect, and one after it
            self.barriers.bias.data.fill_(-3)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return self.trace(states, batch)[0]

    def trace(self, states: Tensor, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """The logits (B, classes), and each hop's attention (B, T)."""
        memory = states.index_select(0, batch.passage)  # (B, T, d)
        query = torch.tanh(self.start(aspect_mean(memory, batch)))  # (B, d)
        prior = torch.where(padding(batch), -torch.inf, 0.0)  # (B, T)
        if self.barriers:
            prior = prior - self._crossed(functional.softplus(self.barriers(states)), batch)
        place = batch.offset.clamp(-_REACH, _REACH) + _REACH
        attention = []
        for _ in range(self.hops):
            scores = (self.ask(query)[:, None] @ memory.mT)[:, 0] * self.scale + prior
            if self.positions:
                scores = scores + self.positions(query).gather(1, place)
            attention.append(scores.softmax(1))
            query = self.update((attention[-1][:, None] @ memory)[:, 0], query)
        return self.classify(query), attention

    @staticmethod
    def _crossed(heights: Tensor, batch: Batch) -> Tensor:
        """(B, T): the barriers (S, T, 2) on the way from the aspect to each word, added up."""
        total = heights.cumsum(1).index_select(0, batch.passage)  # (B, T, 2)
        nearest = torch.arange(total.shape[1], device=total.device) - batch.offset
        between = total - total.gather(1, nearest[..., None].expand_as(total))
        return torch.where(batch.offset < 0, -between[..., 0], between[..., 1])


class NarrowedHops(Hops):
    """For an encoder's wide states, which are first projected to the memory's width."""

    def __init__(
        self, states: int, width: int, hops: int, classes: int, attention: Attention
    ) -> None:
        super().__init__(width, hops, classes, attention)
        self.narrow = nn.Sequential(nn.Dropout(0.1), nn.Linear(states, width))

    def trace(self, states: Tensor, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        return super().trace(self.narrow(states), batch)
