"""What turns a text into one state a token: word vectors, or a pretrained encoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from aspectum.models.neural.sequence.passages import Tokens

if TYPE_CHECKING:
    from torch import nn


class Backbone(ABC):
    fine_tuned: ClassVar[bool]  # a large pretrained network, as opposed to a small new one
    scoring_slots: ClassVar[int]  # tokens in a batch when predicting
    aspects_per_passage = 8  # on average in a batch; more are scored in turns, to bound memory
    limit: int  # tokens that it reads at a time

    @abstractmethod
    def prepare(self, texts: Sequence[str]) -> None:
        """Get ready to train on these texts."""

    @abstractmethod
    def tokenise(self, texts: Sequence[str]) -> Tokens: ...

    @abstractmethod
    def module(self) -> "nn.Module":
        """A network from a batch to states (S, T, its `width`), as training starts it."""

    @abstractmethod
    def save(self, folder: Path, module: "nn.Module") -> None: ...

    @abstractmethod
    def load(self, folder: Path) -> "nn.Module":
        """The network that `save` wrote."""
