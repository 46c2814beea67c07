"""An encoder reads the sentence and the aspect as a pair, as in BERT-SPC."""

from torch import Tensor, nn

from aspectum.networks.batch import Batch
from aspectum.networks.settings import EncoderPairSettings


class EncoderPair(nn.Module):
    def __init__(self, width: int, classes: int, settings: EncoderPairSettings) -> None:
        super().__init__()
        self.classify = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, classes))

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        return self.classify(states[:, 0])  # the first token of each aspect's pair
