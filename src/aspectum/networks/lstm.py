"""An LSTM's last state. It never sees the aspect."""

from torch import Tensor, nn

from aspectum.networks.batch import Batch
from aspectum.networks.settings import LstmSettings


class Lstm(nn.Module):
    def __init__(self, width: int, classes: int, settings: LstmSettings) -> None:
        super().__init__()
        self.classify = nn.Linear(width, classes)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return self.classify(states[batch.passage, batch.lengths[batch.passage] - 1])
