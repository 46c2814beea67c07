"""The simplest baseline of Tang, Qin and Liu (2016): the mean context plus the mean aspect."""

from torch import Tensor, nn

from aspectum.networks.batch import Batch
from aspectum.networks.network import aspect_mean, token_mask, weighted_sum
from aspectum.networks.settings import WordSettings


class ContextAverage(nn.Module):
    def __init__(self, width: int, classes: int, settings: WordSettings) -> None:
        super().__init__()
        self.classify = nn.Linear(width, classes)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        words = states.index_select(0, batch.passage)  # (B, T, d)
        context = (token_mask(batch)[batch.passage] & (batch.offset != 0)).to(words.dtype)  # (B, T)
        mean = weighted_sum(context / context.sum(1, keepdim=True).clamp(min=1), words)  # (B, d)
        return self.classify(mean + aspect_mean(words, batch))
