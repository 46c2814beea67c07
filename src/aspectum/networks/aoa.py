"""Attention over attention (Huang, Ou and Carley 2018)."""

from torch import Tensor, nn

from aspectum.networks.attention import MaskedSoftmax, masked_softmax
from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_tokens, masked_mean, token_mask, weighted_sum
from aspectum.networks.reader import Reader
from aspectum.networks.settings import ReaderSettings


class Aoa(nn.Module):
    """Each word of the aspect attends to the sentence, and counts as the sentence attends to it."""

    def __init__(self, width: int, classes: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.read_text, self.read_aspect = Reader(width, settings), Reader(width, settings)
        self.softmax, self.classify = MaskedSoftmax(), nn.Linear(self.read_text.width, classes)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        mask, (aspect, inside) = token_mask(batch), aspect_tokens(words, batch)
        text = self.read_text(words, mask).index_select(0, batch.passage)  # (B, T, 2h)
        matches = text @ self.read_aspect(aspect, inside).transpose(1, 2)  # (B, T, A)
        weights = self.attend(matches, mask[batch.passage], inside)
        return self.classify(weighted_sum(weights, text))

    def attend(self, matches: Tensor, mask: Tensor, inside: Tensor) -> Tensor:
        on_text = masked_softmax(matches.transpose(1, 2), mask[:, None])  # α (B, A, T)
        on_aspect = masked_mean(masked_softmax(matches, inside[:, None]), mask)  # β (B, A)
        weights = weighted_sum(on_aspect, on_text)  # γ (B, T)
        return self.softmax((weights + 1e-20).log(), mask)  # the same again, for `explain`
