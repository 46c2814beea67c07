"""The hops of memnet_plus over the token states of a fine-tuned encoder."""

from typing import TYPE_CHECKING

from aspectum.models.neural.sequence.model import SequenceModel
from aspectum.models.neural.sequence.settings import (
    Attention,
    Augmentation,
    EncoderSettings,
    Hops,
    Width,
)

if TYPE_CHECKING:
    from torch import nn


class MemNetEncoderSettings(EncoderSettings, frozen=True):
    hops: Hops
    hidden: Width  # of a memory
    attention: Attention
    augment: Augmentation


class MemNetEncoder(SequenceModel):
    settings_type = MemNetEncoderSettings
    settings: MemNetEncoderSettings

    def head(self, width: int) -> "nn.Module":
        from aspectum.models.neural.sequence.hops import NarrowedHops  # loads torch

        own = self.settings
        return NarrowedHops(width, own.hidden, own.hops, len(self.labels), own.attention)


MODEL = MemNetEncoder
