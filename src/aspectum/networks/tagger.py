"""Finding spans: each token says how long the span that starts with it is, if any does."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectum.networks.batch import Batch
from aspectum.networks.network import token_mask


class SpanScorer(nn.Module):
    """A span scores its first token as a start, its last as an end, and each as inside."""

    def __init__(self, width: int, longest: int, hidden: int = 128) -> None:
        super().__init__()
        self.longest, self.hidden = longest, hidden
        self.mix = nn.Linear(width, 3 * hidden)
        self.roles = nn.Linear(hidden, 3)
        self.by_length = nn.Parameter(-2 - torch.arange(longest) / 2)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        """Logits (S, T, 1 + longest) over the lengths; 0 is no span."""
        mixed = functional.pad(self.mix(states) * token_mask(batch).unsqueeze(2), (0, 0, 1, 1))
        before, own, after = mixed.split(
            self.hidden, 2
        )  # (S, T + 2, _): a token sees its neighbours
        roles = self.roles((before[:, :-2] + own[:, 1:-1] + after[:, 2:]).relu())  # (S, T, 3)
        steps, extents = (
            torch.arange(n, device=states.device) for n in (roles.shape[1], self.longest)
        )
        last = steps[:, None] + extents  # (T, longest)
        _, end, inside = functional.pad(roles, (0, 0, 0, self.longest))[:, last].unbind(3)
        scores = roles[..., :1] + end + inside.cumsum(2) + self.by_length  # (S, T, longest)
        return functional.pad(
            torch.where(last < batch.lengths[:, None, None], scores, -1e4), (1, 0)
        )


class Tagger(SpanScorer):
    threshold: Tensor  # the probability from which a span counts as a term; chosen on dev

    def __init__(self, width: int, classes: int, settings: object) -> None:
        super().__init__(width, classes - 1)
        self.register_buffer("threshold", torch.tensor([0.4]))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return super().forward(states, batch)[token_mask(batch)]  # (tokens, classes)
