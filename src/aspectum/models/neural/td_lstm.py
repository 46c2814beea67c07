"""The target-dependent LSTM of Tang, Qin, Feng and Liu (2016)."""

from typing import TYPE_CHECKING

from aspectum.models.neural.sequence.model import SequenceModel
from aspectum.models.neural.sequence.settings import RecurrentSettings

if TYPE_CHECKING:
    from torch import nn


class TargetLstm(SequenceModel):
    settings_type = RecurrentSettings

    def head(self, width: int) -> "nn.Module":
        from aspectum.models.neural.sequence.comparators import TargetStates  # loads torch

        return TargetStates(width, len(self.labels))


MODEL = TargetLstm
