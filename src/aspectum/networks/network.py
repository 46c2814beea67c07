"""A network is a backbone, which gives each token a state, and then a head."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectum.networks.batch import Batch


class Network(nn.Module):
    """A head is made by `Head(width, classes, settings)`, and called as `head(states, batch)`."""

    def __init__(self, backbone: nn.Module, head: nn.Module) -> None:
        super().__init__()
        self.backbone, self.head = backbone, head

    def forward(self, batch: Batch) -> Any:
        states = self.backbone(batch)  # (S, T, width)
        device = states.device.type
        if not torch.is_autocast_enabled(device):
            return self.head(states, batch)
        with torch.autocast(device, enabled=False):  # small, and hops add up rounding errors
            return self.head(states.float(), batch)


def tensors(batch: Batch, device: torch.device | str = "cpu") -> Batch:
    return Batch(*(torch.from_numpy(np.asarray(array)).to(device) for array in batch))


def token_mask(batch: Batch) -> Tensor:
    """(S, T), false for padding."""
    return torch.arange(batch.words.shape[1], device=batch.words.device) < batch.lengths[:, None]


def aspect_mean(states: Tensor, batch: Batch) -> Tensor:
    """(B, d), from each aspect's own copy of its passage (B, T, d)."""
    return masked_mean(states, batch.offset == 0)


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """(B, d), from (B, T, d) and (B, T)."""
    inside = mask.to(states.dtype)
    return weighted_sum(inside / inside.sum(1, keepdim=True), states)


def aspect_tokens(states: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """Each aspect's own states (B, A, d) out of its passage's (S, T, d), and their mask (B, A)."""
    outside, steps = (batch.offset != 0).long(), batch.offset.shape[1]
    lengths = steps - outside.sum(1, keepdim=True)  # (B, 1)
    order = (torch.arange(steps, device=states.device) + steps * outside).argsort(1)
    places = order[:, : lengths.max()]  # (B, A)
    own = functional.embedding(places + steps * batch.passage[:, None], states.flatten(0, 1))
    return own, outside.gather(1, places) == 0


def weighted_sum(weights: Tensor, states: Tensor) -> Tensor:
    """(B, d), from (B, T) and (B, T, d)."""
    return (weights.unsqueeze(1) @ states).squeeze(1)


def dropout(values: Tensor, rate: float, *shape: int) -> Tensor:
    """With one mask of this shape, broadcast. Torch's own would take a third of a small step."""
    if not rate:
        return values
    size, dropped = int(np.prod(shape)), min(round(256 * rate), 255)
    bits = torch.empty(size // 8 + 1, dtype=torch.int64, device=values.device)
    draws = bits.random_(-(2**63), None).view(torch.uint8)[:size].view(shape)  # 8 for each draw
    return values * draws.to(values.dtype).ge_(dropped).mul_(256 / (256 - dropped))
