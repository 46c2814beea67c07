"""The heads of the published models that ours are compared with."""

import torch
from torch import Tensor, nn

from aspectum.models.neural.sequence.hops import padding
from aspectum.models.neural.sequence.passages import Batch


class LastState(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.classify = nn.Linear(width, classes)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return self.classify(states[batch.passage, batch.lengths[batch.passage] - 1])


class TargetStates(LastState):
    """One LSTM has read from the start through the aspect, the other from the end through it."""

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        inside = (batch.offset == 0).int()
        first, last = inside.argmax(1), inside.cumsum(1).argmax(1)
        forward, backward = states.chunk(2, -1)
        both = [forward[batch.passage, last], backward[batch.passage, first]]
        return self.classify(torch.cat(both, 1))


class FirstToken(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.classify = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, classes))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return self.classify(states)


class RecurrentAttention(nn.Module):
    """Memories are weighted by nearness and carry their offset; a GRU joins what each hop reads.

    The paper's score is linear in the memory, the episode and the aspect. The last two add one
    number to every word's score, which the softmax cancels, so they are left out.
    """

    def __init__(self, width: int, hops: int, classes: int) -> None:
        super().__init__()
        self.score_memory = nn.Linear(width + 1, hops)
        self.update = nn.GRUCell(width + 1, width)
        self.classify = nn.Linear(width, classes)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return self.trace(states, batch)[0]

    def trace(self, states: Tensor, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        states = states.index_select(0, batch.passage)  # (B, T, d)
        offset = (batch.offset / batch.lengths[batch.passage, None])[..., None]  # (B, T, 1)
        memory = torch.cat([(1 - offset.abs()) * states, offset], -1)
        scores = self.score_memory(memory).mT.masked_fill(padding(batch)[:, None], -torch.inf)
        attention, episode = scores.softmax(-1), None  # (B, K, T)
        for read in (attention @ memory).unbind(1):
            episode = self.update(read, episode)
        return self.classify(episode), list(attention.unbind(1))
