"""Local context focus (Zeng, Yang, Xu, Zhou and Han 2019)."""

import torch
from torch import Tensor, nn

from aspectum.networks.batch import Batch
from aspectum.networks.multi_head import MultiHead
from aspectum.networks.network import aspect_mean, token_mask
from aspectum.networks.settings import LcfSettings


class Lcf(nn.Module):
    """The states near the aspect attend to each other, and are then joined with the unchanged ones.

    The paper runs two encoders, one on the sentence and one on the pair, and pools the first token.
    Here one pass over the sentence serves both and all its aspects, so the aspect's are pooled.
    """

    def __init__(self, width: int, classes: int, settings: LcfSettings) -> None:
        super().__init__()
        self.settings, d = settings, settings.hidden
        self.local, self.join = MultiHead(width, d, settings.heads), nn.Linear(d + width, d)
        self.interact = MultiHead(d, d, settings.heads)
        self.classify = nn.Sequential(nn.Dropout(0.1), nn.Linear(d, classes))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        states, mask = states[batch.passage], token_mask(batch)[batch.passage]  # (B, T, width)
        focused = states * self.focus(batch)[..., None]
        local = self.local(focused, focused, mask).tanh()  # (B, T, d)
        both = self.join(torch.cat([local, states], 2))
        return self.classify(aspect_mean(both + self.interact(both, both, mask).tanh(), batch))

    def focus(self, batch: Batch) -> Tensor:
        """(B, T): 1 within the radius. Beyond it 0, or else less by 1/n for each further token."""
        beyond = (batch.offset.abs() - self.settings.radius).clamp(min=0)
        if self.settings.focus == "mask":
            return (beyond == 0).float()
        return 1 - beyond / batch.lengths[batch.passage, None]
