"""The content attention model of Liu, Zhang, Zeng, Huang and Wu (2018)."""

import torch
from torch import Tensor, nn

from aspectum.networks.attention import MaskedSoftmax
from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_mean, masked_mean, token_mask, weighted_sum
from aspectum.networks.reader import Reader
from aspectum.networks.settings import ReaderSettings


class Cabasc(nn.Module):
    """Two GRUs weigh the words on each side of the aspect. Attention then knows the sentence too.

    Both GRUs read towards the aspect, so one pass serves all of a sentence's aspects.
    """

    def __init__(self, width: int, classes: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.hidden, self.read = settings.hidden, Reader(width, settings, cell=nn.GRU)
        self.left, self.right = nn.Linear(self.hidden, 1), nn.Linear(self.hidden, 1)
        self.memory, self.query = nn.Linear(width, width), nn.Linear(2 * width, width, bias=False)
        self.score, self.softmax = nn.Linear(width, 1, bias=False), MaskedSoftmax()
        self.classify = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, classes))

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        weights = self.context_weights(self.read(words, mask := token_mask(batch)), batch)
        words, mask = words.index_select(0, batch.passage), mask[batch.passage]
        memory = weights[..., None] * words  # (B, T, d)
        sentence = masked_mean(memory, mask)  # (B, d)
        query = self.query(torch.cat([aspect_mean(words, batch), sentence], 1))
        scores = self.score(torch.tanh(self.memory(memory) + query[:, None])).squeeze(2)  # (B, T)
        return self.classify(weighted_sum(self.softmax(scores, mask), memory) + sentence)

    def context_weights(self, states: Tensor, batch: Batch) -> Tensor:
        """(B, T): β = sigmoid(w · h) + 0.5 from the word's own side; the aspect has both sides."""
        left = self.left(states[..., : self.hidden]).squeeze(2)[batch.passage].sigmoid()
        right = self.right(states[..., self.hidden :]).squeeze(2)[batch.passage].sigmoid()
        share = (1 + batch.offset.clamp(-1, 1)) / 2  # of the right: 0, then 0.5, then 1
        return (1 - share) * left + share * right + 0.5
