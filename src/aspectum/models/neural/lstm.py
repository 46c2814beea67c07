"""An LSTM over the sentence, which never sees the aspect."""

from typing import TYPE_CHECKING

from aspectum.models.neural.sequence.model import SequenceModel
from aspectum.models.neural.sequence.settings import RecurrentSettings

if TYPE_CHECKING:
    from torch import nn


class Lstm(SequenceModel):
    settings_type = RecurrentSettings
    backbone_options = {"directions": 1}  # noqa: RUF012

    def head(self, width: int) -> "nn.Module":
        from aspectum.models.neural.sequence.comparators import LastState  # loads torch

        return LastState(width, len(self.labels))


MODEL = Lstm
