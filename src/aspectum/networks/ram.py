"""Recurrent attention on memory (Chen, Sun, Bing and Yang 2017)."""

import torch
from torch import Tensor, nn

from aspectum.networks.attention import MaskedSoftmax
from aspectum.networks.batch import Batch
from aspectum.networks.network import token_mask, weighted_sum
from aspectum.networks.settings import RamSettings


class Ram(nn.Module):
    """Memories are weighted by nearness and carry their offset; a GRU joins what each hop reads.

    The paper's score is linear in the memory, the episode and the aspect. The last two add one
    number to every word's score, which the softmax cancels, so they are left out.
    """

    def __init__(self, width: int, classes: int, settings: RamSettings) -> None:
        super().__init__()
        self.score_memory = nn.Linear(width + 1, settings.hops)
        self.softmax = MaskedSoftmax()
        self.update = nn.GRUCell(width + 1, width)
        self.classify = nn.Linear(width, classes)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        states = states.index_select(0, batch.passage)  # (B, T, d)
        offset = (batch.offset / batch.lengths[batch.passage, None]).unsqueeze(2)  # (B, T, 1)
        memory = torch.cat([(1 - offset.abs()) * states, offset], 2)  # (B, T, d + 1)
        mask, episode = token_mask(batch)[batch.passage], torch.zeros_like(states[:, 0])
        for scores in self.score_memory(memory).unbind(2):  # (B, T) for each hop
            episode = self.update(weighted_sum(self.softmax(scores, mask), memory), episode)
        return self.classify(episode)
