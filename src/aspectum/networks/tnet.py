"""Transformation networks, with lossless forwarding (Li, Bing, Lam and Shi 2018)."""

import torch
from torch import Tensor, nn

from aspectum.networks.attention import masked_softmax
from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_tokens, token_mask
from aspectum.networks.reader import Reader
from aspectum.networks.settings import TNetSettings


class TNet(nn.Module):
    """Each word is joined with its own view of the aspect, and a convolution picks the features.

    A word's weight is 1 − distance / reach. The paper counts the distance of a word on the left to
    the aspect's end; here it is to the nearest of the aspect's words.
    """

    def __init__(self, width: int, classes: int, settings: TNetSettings) -> None:
        super().__init__()
        self.settings, d = settings, 2 * settings.hidden
        self.read_text, self.read_aspect = Reader(width, settings), Reader(width, settings)
        self.join = nn.Linear(2 * d, d)
        self.convolve = nn.Conv1d(d, settings.filters, 3, padding=1)
        self.classify = nn.Linear(settings.filters, classes)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        mask, (aspect, inside) = token_mask(batch), aspect_tokens(words, batch)
        text = self.read_text(words, mask).index_select(0, batch.passage)  # (B, T, d)
        aspect, mask = self.read_aspect(aspect, inside), mask[batch.passage]  # (B, A, d), (B, T)
        nearness = (1 - batch.offset.abs() / self.settings.reach).clamp(min=0) * mask  # (B, T)
        for _ in range(self.settings.hops):
            text = self.transform(text, aspect, inside) * nearness[..., None]
        features = self.convolve(text.transpose(1, 2)).relu() * mask[:, None]  # (B, filters, T)
        return self.classify(features.amax(2))

    def transform(self, text: Tensor, aspect: Tensor, inside: Tensor) -> Tensor:
        tailored = masked_softmax(text @ aspect.transpose(1, 2), inside[:, None]) @ aspect
        return text + self.join(torch.cat([text, tailored], 2)).tanh()
