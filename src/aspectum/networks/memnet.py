"""The deep memory network of Tang, Qin and Liu (2016), arXiv 1605.08900.

Shapes: B aspects, T words, d numbers a word.
"""

import torch
from torch import Tensor, nn

from aspectum.networks.attention import named_attention
from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_mean, token_mask, weighted_sum
from aspectum.networks.settings import MemNetSettings

DISTANCES = 64  # words further from the aspect share the last location vector


class MemNet(nn.Module):
    def __init__(self, width: int, classes: int, settings: MemNetSettings) -> None:
        super().__init__()
        self.settings = settings
        self.attention = named_attention(settings.score, width)
        self.carry = nn.Linear(width, width)  # all hops share it, and the attention
        self.classify = nn.Linear(width, classes)
        self.distances = nn.Embedding(DISTANCES, width) if settings.location in (3, 4) else None
        self.learning_rates = {"carry": settings.carry_rate}
        for weights in self.parameters():
            nn.init.uniform_(weights, -0.01, 0.01)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        words = states.index_select(0, batch.passage)  # (B, T, d)
        context = token_mask(batch)[batch.passage] & (batch.offset != 0)  # (B, T)
        memory = self.locate(words, batch)  # (B, T, d)
        keys = self.attention.keys(memory)
        x = self.drop_aspects(aspect_mean(words, batch))  # (B, d)
        for _ in range(self.settings.hops):
            alpha = self.attention(keys, x, context)  # (B, T)
            x = weighted_sum(alpha, memory) + self.carry(x)  # (B, d)
        return self.classify(x)  # (B, classes)

    def locate(self, words: Tensor, batch: Batch) -> Tensor:
        """The memory of a word that is l places from the aspect, in a sentence of n words."""
        model, distance = self.settings.location, batch.offset.abs()  # (B, T)
        if self.distances:
            learned = self.distances(distance.clamp(max=DISTANCES - 1))  # (B, T, d)
            return words + learned if model == 3 else words * torch.sigmoid(learned)
        far = (distance.to(words.dtype) / batch.lengths[batch.passage, None]).unsqueeze(2)  # l / n
        if model == 1:
            # k counts dimensions, as in the end-to-end memory network that the paper draws on.
            d = words.shape[2]
            k = torch.arange(1, d + 1, dtype=words.dtype, device=words.device)
            return words * ((1 - far) - k / d * (1 - 2 * far))
        return words * (1 - far) if model == 2 else words

    def drop_aspects(self, x: Tensor) -> Tensor:
        """Not in the paper: some queries start from zero, so that the context has to decide."""
        if not self.training:
            return x
        return x * (torch.rand(len(x), 1, device=x.device) >= self.settings.aspect_dropout)
