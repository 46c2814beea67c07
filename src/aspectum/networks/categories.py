"""Which categories a text speaks of, and how: each category attends to the words that concern it.

Shapes: S passages, T tokens, C categories, d features.
"""

import torch
from torch import Tensor, nn

from aspectum.networks.attention import MaskedSoftmax
from aspectum.networks.batch import Batch
from aspectum.networks.network import token_mask
from aspectum.networks.settings import ExtractorEncoderSettings, ExtractorSettings


class CategoryAttention(nn.Module):
    threshold: Tensor  # the probability from which a category counts; chosen on dev

    def __init__(
        self,
        width: int,
        classes: tuple[int, int],
        settings: ExtractorSettings | ExtractorEncoderSettings,
    ) -> None:
        super().__init__()
        (labels, categories), d = classes, settings.features
        self.categories = categories
        self.keys = nn.Sequential(nn.Linear(width, d), nn.Tanh(), nn.Linear(d, 2 * categories))
        self.softmax, self.dropout = MaskedSoftmax(), nn.Dropout(settings.pair_dropout)
        self.presence = nn.Linear(width, categories)
        self.read, self.own = nn.Linear(2 * width, d), nn.Parameter(torch.zeros(categories, d))
        self.polarity = nn.Linear(d, labels)
        self.register_buffer("threshold", torch.tensor([0.5]))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        """(S, C, 1 + labels): the logit of each category's presence, then those of its polarity."""
        weights = self.softmax(self.keys(states).transpose(1, 2), token_mask(batch)[:, None])
        topic, tone = self.dropout(weights @ states).split(self.categories, 1)  # (S, C, width) each
        presence = (topic * self.presence.weight).sum(2) + self.presence.bias  # (S, C)
        polarity = self.polarity((self.read(torch.cat([topic, tone], 2)) + self.own).relu())
        return torch.cat([presence[..., None], polarity], 2)
