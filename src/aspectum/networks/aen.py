"""The attentional encoder network (Song, Wang, Jiang, Liu and Rao 2019)."""

import torch
from torch import Tensor, nn

from aspectum.networks.batch import Batch
from aspectum.networks.multi_head import MultiHead
from aspectum.networks.network import aspect_tokens, masked_mean, token_mask
from aspectum.networks.settings import AenSettings


class Aen(nn.Module):
    """The sentence attends to itself, the aspect to the sentence, and then to what came of both.

    The paper encodes the aspect in a pass of its own; here it keeps its states from the sentence.
    Attention scores by dot product, since in the paper's tanh(w · [k; q]) the query cannot change
    which word ranks first.
    """

    def __init__(self, width: int, classes: int, settings: AenSettings) -> None:
        super().__init__()
        d, heads = settings.hidden, settings.heads
        self.within, self.across = MultiHead(width, d, heads), MultiHead(width, d, heads)
        self.transform_text, self.transform_aspect = (
            nn.Sequential(nn.Linear(d, d), nn.ELU(), nn.Linear(d, d)) for _ in range(2)
        )
        self.specific = MultiHead(d, d, heads)
        self.classify = nn.Sequential(nn.Dropout(0.1), nn.Linear(3 * d, classes))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        mask, (aspect, inside) = token_mask(batch), aspect_tokens(states, batch)
        text = self.transform_text(self.within(states, states, mask))  # (S, T, d)
        text, states, mask = (each[batch.passage] for each in (text, states, mask))
        aspect = self.transform_aspect(self.across(aspect, states, mask))  # (B, A, d)
        specific = self.specific(aspect, text, mask)  # (B, A, d)
        means = masked_mean(text, mask), masked_mean(aspect, inside), masked_mean(specific, inside)
        return self.classify(torch.cat(means, 1))
