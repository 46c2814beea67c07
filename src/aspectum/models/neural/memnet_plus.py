"""Hops over word vectors that know their neighbours and their place."""

from typing import TYPE_CHECKING

from aspectum.models.neural.sequence.model import SequenceModel
from aspectum.models.neural.sequence.settings import (
    Attention,
    Augmentation,
    Hops,
    RecurrentSettings,
)

if TYPE_CHECKING:
    from torch import nn


class MemNetPlusSettings(RecurrentSettings, frozen=True):
    hops: Hops
    attention: Attention
    augment: Augmentation


class MemNetPlus(SequenceModel):
    settings_type = MemNetPlusSettings
    settings: MemNetPlusSettings

    def head(self, width: int) -> "nn.Module":
        from aspectum.models.neural.sequence import hops  # loads torch

        return hops.Hops(width, self.settings.hops, len(self.labels), self.settings.attention)


MODEL = MemNetPlus
