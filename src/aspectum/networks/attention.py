"""Attention: a variant only scores. Shapes: B queries, T memories, d numbers in each."""

from contextvars import ContextVar

import torch
from torch import Tensor, nn

from aspectum.errors import AspectumError

recorded: ContextVar[list[Tensor] | None] = ContextVar("attention weights", default=None)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Over the last axis. An empty memory gives 0."""
    return torch.where(mask, scores, -1e30).softmax(-1) * mask


class MaskedSoftmax(nn.Module):
    """Scores (B, T) to weights. `explain` shows those of every call, as one hop each."""

    def forward(self, scores: Tensor, mask: Tensor) -> Tensor:
        weights = masked_softmax(scores, mask)
        if (hops := recorded.get()) is not None:
            hops.append(weights)
        return weights


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width, self.softmax = width, MaskedSoftmax()

    def forward(self, keys: Tensor, query: Tensor, mask: Tensor) -> Tensor:
        return self.softmax(self.score(keys, query), mask)

    def keys(self, memory: Tensor) -> Tensor:
        """What `score` gets of the memory: the place for work that all hops share."""
        return memory

    def score(self, memory: Tensor, query: Tensor) -> Tensor:
        """(B, T), from the memory (B, T, d) and the query (B, d)."""
        raise NotImplementedError


class PaperAttention(Attention):
    """g = tanh(W [m; x] + b), with W in its two halves."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.memory, self.query = nn.Linear(width, 1, bias=False), nn.Linear(width, 1)

    def score(self, memory: Tensor, query: Tensor) -> Tensor:
        return torch.tanh(self.memory(memory).squeeze(2) + self.query(query))


class DotAttention(Attention):
    """g = m · x / √d"""

    def score(self, memory: Tensor, query: Tensor) -> Tensor:
        return (query.unsqueeze(1) @ memory.transpose(1, 2)).squeeze(1) * self.width**-0.5


class BilinearAttention(DotAttention):
    """g = m · (W x + b) / √d"""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.query = nn.Linear(width, width)

    def score(self, memory: Tensor, query: Tensor) -> Tensor:
        return super().score(memory, self.query(query))


class AdditiveAttention(Attention):
    """g = v · tanh(W m + U x + b)"""

    def __init__(self, width: int, hidden: int = 32) -> None:
        super().__init__(width)
        self.memory, self.query = nn.Linear(width, hidden, bias=False), nn.Linear(width, hidden)
        self.combine = nn.Linear(hidden, 1, bias=False)

    def keys(self, memory: Tensor) -> Tensor:
        return self.memory(memory)

    def score(self, memory: Tensor, query: Tensor) -> Tensor:
        return self.combine(torch.tanh(memory + self.query(query)[:, None])).squeeze(2)


SCORES: dict[str, type[Attention]] = {
    "paper": PaperAttention,
    "bilinear": BilinearAttention,
    "additive": AdditiveAttention,
    "dot": DotAttention,
}


def named_attention(name: str, width: int) -> Attention:
    if name not in SCORES:
        raise AspectumError(
            f"There is no model.score={name}. Choose from {', '.join(SCORES)}, or register it."
        )
    return SCORES[name](width)
