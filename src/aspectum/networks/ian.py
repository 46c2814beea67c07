"""Interactive attention networks (Ma, Li, Zhang and Wang 2017)."""

import torch
from torch import Tensor, nn

from aspectum.networks.attention import MaskedSoftmax, masked_softmax
from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_tokens, masked_mean, token_mask, weighted_sum
from aspectum.networks.reader import Reader
from aspectum.networks.settings import ReaderSettings


class Ian(nn.Module):
    """The sentence is searched with the aspect's mean state, and the aspect with the sentence's.

    The paper puts a tanh on the logits, which caps the confidence; it is left out.
    """

    def __init__(self, width: int, classes: int, settings: ReaderSettings) -> None:
        super().__init__()
        h = settings.hidden
        self.read_text, self.read_aspect = (Reader(width, settings, directions=1) for _ in range(2))
        self.score_text, self.score_aspect = Interaction(h), Interaction(h)
        self.softmax, self.classify = MaskedSoftmax(), nn.Linear(2 * h, classes)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        mask, (aspect, inside) = token_mask(batch), aspect_tokens(words, batch)
        text = self.read_text(words, mask).index_select(0, batch.passage)  # (B, T, h)
        aspect = self.read_aspect(aspect, inside)  # (B, A, h)
        return self.classify(self.interact(text, mask[batch.passage], aspect, inside))

    def interact(self, text: Tensor, mask: Tensor, aspect: Tensor, inside: Tensor) -> Tensor:
        on_text = self.softmax(self.score_text(text, masked_mean(aspect, inside)), mask)
        on_aspect = masked_softmax(self.score_aspect(aspect, masked_mean(text, mask)), inside)
        return torch.cat([weighted_sum(on_aspect, aspect), weighted_sum(on_text, text)], 1)


class Interaction(nn.Module):
    """γ = tanh(h · W q + b)"""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.bias = nn.Linear(width, width, bias=False), nn.Parameter(torch.zeros(1))

    def forward(self, states: Tensor, query: Tensor) -> Tensor:
        return torch.tanh((states @ self.query(query)[..., None]).squeeze(2) + self.bias)
