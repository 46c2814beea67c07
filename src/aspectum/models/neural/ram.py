"""Recurrent attention on memory (Chen, Sun, Bing and Yang 2017)."""

from typing import TYPE_CHECKING

from aspectum.models.neural.sequence.model import SequenceModel
from aspectum.models.neural.sequence.settings import Hops, RecurrentSettings

if TYPE_CHECKING:
    from torch import nn


class RamSettings(RecurrentSettings, frozen=True):
    hops: Hops


class Ram(SequenceModel):
    settings_type = RamSettings

    def head(self, width: int) -> "nn.Module":
        from aspectum.models.neural.sequence.comparators import RecurrentAttention  # loads torch

        return RecurrentAttention(width, self.settings.hops, len(self.labels))


MODEL = Ram
