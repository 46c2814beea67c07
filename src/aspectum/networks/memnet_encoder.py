"""The hops of memnet_plus over the token states of a fine-tuned encoder."""

from torch import Tensor, nn

from aspectum.networks.batch import Batch
from aspectum.networks.memnet_plus import MemNetPlus
from aspectum.networks.settings import MemNetEncoderSettings


class MemNetEncoder(MemNetPlus):
    def __init__(self, width: int, classes: int, settings: MemNetEncoderSettings) -> None:
        super().__init__(settings.hidden, classes, settings)
        self.narrow = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, settings.hidden))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return super().forward(self.narrow(states), batch)
