"""An encoder that reads the sentence and the aspect as a pair, as BERT-SPC does."""

from typing import TYPE_CHECKING

from aspectum.models.neural.sequence.model import SequenceModel
from aspectum.models.neural.sequence.settings import EncoderSettings

if TYPE_CHECKING:
    from torch import nn


class EncoderPair(SequenceModel):
    settings_type = EncoderSettings
    backbone_options = {"paired": True}  # noqa: RUF012

    def head(self, width: int) -> "nn.Module":
        from aspectum.models.neural.sequence.comparators import FirstToken  # loads torch

        return FirstToken(width, len(self.labels))


MODEL = EncoderPair
