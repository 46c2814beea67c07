"""The multi-grained attention network (Fan, Feng and Zhao 2018)."""

import torch
from torch import Tensor, nn

from aspectum.networks.attention import MaskedSoftmax, masked_softmax
from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_tokens, masked_mean, token_mask, weighted_sum
from aspectum.networks.reader import Reader
from aspectum.networks.settings import ReaderSettings


class Mgan(nn.Module):
    """Sentence and aspect attend to each other twice: by their means, and word by word.

    The paper's alignment loss, which pushes the attentions of a sentence's aspects apart, is left
    out.
    """

    def __init__(self, width: int, classes: int, settings: ReaderSettings) -> None:
        super().__init__()
        d = 2 * settings.hidden
        self.read_text, self.read_aspect = Reader(width, settings), Reader(width, settings)
        self.ask_text, self.ask_aspect = nn.Linear(d, d, bias=False), nn.Linear(d, d, bias=False)
        self.align = nn.Parameter(torch.randn(3, d) * 0.01)  # for h, for q, and for h ⊙ q
        self.softmax, self.classify = MaskedSoftmax(), nn.Linear(4 * d, classes)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        mask, (aspect, inside) = token_mask(batch), aspect_tokens(words, batch)
        text = self.read_text(words, mask).index_select(0, batch.passage)  # (B, T, d)
        aspect, mask = self.read_aspect(aspect, inside), mask[batch.passage]  # (B, A, d), (B, T)
        span = (mask.sum(1) - inside.sum(1) + 1)[:, None]
        text = text * ((1 - batch.offset.abs() / span) * (batch.offset != 0))[..., None]
        parts = self.coarse(text, mask, aspect, inside) + self.fine(text, mask, aspect, inside)
        return self.classify(torch.cat(parts, 1))

    def coarse(self, text: Tensor, mask: Tensor, aspect: Tensor, inside: Tensor) -> list[Tensor]:
        on_text = text @ self.ask_text(masked_mean(aspect, inside))[..., None]  # (B, T, 1)
        on_aspect = aspect @ self.ask_aspect(masked_mean(text, mask))[..., None]  # (B, A, 1)
        return [
            weighted_sum(self.softmax(on_text.squeeze(2), mask), text),
            weighted_sum(masked_softmax(on_aspect.squeeze(2), inside), aspect),
        ]

    def fine(self, text: Tensor, mask: Tensor, aspect: Tensor, inside: Tensor) -> list[Tensor]:
        alone = (text @ self.align[0])[..., None] + (aspect @ self.align[1])[:, None]
        matches = alone + text @ (aspect * self.align[2]).transpose(1, 2)  # U (B, T, A)
        best = torch.where(inside[:, None], matches, -1e30).amax(2)  # (B, T)
        return [
            weighted_sum(self.softmax(best, mask), text),
            masked_mean(masked_softmax(matches, inside[:, None]) @ aspect, mask),
        ]
