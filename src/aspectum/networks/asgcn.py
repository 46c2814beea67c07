"""The aspect-specific graph convolutional network (Zhang, Li and Song 2019), undirected."""

import torch
from torch import Tensor, nn

from aspectum.networks.attention import MaskedSoftmax
from aspectum.networks.batch import Batch
from aspectum.networks.network import token_mask, weighted_sum
from aspectum.networks.reader import Reader
from aspectum.networks.settings import AsgcnSettings


class Asgcn(nn.Module):
    """The aspect's words gather from their neighbours in the parse, and then search the sentence.

    The parser reads our tokens, not spaCy's own.
    """

    def __init__(self, width: int, classes: int, settings: AsgcnSettings) -> None:
        super().__init__()
        self.read, d = Reader(width, settings), 2 * settings.hidden
        self.layers = nn.ModuleList(nn.Linear(d, d) for _ in range(settings.hops))
        self.softmax, self.classify = MaskedSoftmax(), nn.Linear(d, classes)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        mask = token_mask(batch)
        text, mask = self.read(words, mask).index_select(0, batch.passage), mask[batch.passage]
        gathered = self.convolve(text, batch)  # (B, T, d)
        query = weighted_sum((batch.offset == 0).to(text.dtype), gathered)  # (B, d)
        weights = self.softmax((text @ query[..., None]).squeeze(2), mask)  # (B, T)
        return self.classify(weighted_sum(weights, text))

    def convolve(self, states: Tensor, batch: Batch) -> Tensor:
        """h' = relu(W Σ A q h / (degree + 1) + b), where q is a word's nearness to the aspect."""
        steps, mask = torch.arange(states.shape[1], device=states.device), token_mask(batch)
        up = ((steps + batch.parents)[..., None] == steps) | (steps[:, None] == steps)  # (S, T, T)
        edges = ((up | up.transpose(1, 2)) & mask[:, None]).to(states.dtype)
        edges = (edges / (edges.sum(2, keepdim=True) + 1)).index_select(0, batch.passage)
        nearness = 1 - batch.offset.abs() / batch.lengths[batch.passage, None]  # (B, T)
        edges = edges * (nearness * (batch.offset != 0))[:, None]  # (B, T, T)
        for layer in self.layers:
            states = layer(edges @ states).relu()
        return states
