"""A recurrent layer over padded rows, for a head that reads word vectors in its own way."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectum.networks.network import dropout
from aspectum.networks.settings import ReaderSettings


class Reader(nn.Module):
    """A token's state is the forward layer's output, and then the backward one's, if any."""

    def __init__(
        self, size: int, settings: ReaderSettings, directions: int = 2, cell: type = nn.LSTM
    ) -> None:
        super().__init__()
        self.width, self.dropout = directions * settings.hidden, settings.state_dropout
        self.layers = nn.ModuleList(
            cell(size, settings.hidden, batch_first=True) for _ in range(directions)
        )

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """(N, T, width), from (N, T, size) and (N, T)."""
        states = self.layers[0](inputs)[0]
        if len(self.layers) > 1:
            states = torch.cat([states, backwards(self.layers[1], inputs, mask.sum(1))], 2)
        if self.training:
            states = dropout(states, self.dropout, len(states), 1, self.width)
        return states


def backwards(layer: nn.Module, inputs: Tensor, lengths: Tensor) -> Tensor:
    """Reads each row (N, T, d) from its own end, so that padding is never read first."""
    count, steps = inputs.shape[:2]
    mirror = (lengths[:, None] - 1 - torch.arange(steps, device=inputs.device)).clamp(min=0)
    mirror = mirror + steps * torch.arange(count, device=inputs.device)[:, None]

    def turned(values: Tensor) -> Tensor:
        return functional.embedding(mirror, values.reshape(-1, values.shape[2]))

    return turned(layer(turned(inputs))[0])
