"""What a network is trained on, and with which settings."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np

from aspectum.settings import Count, NonNegative, Positive, Settings

Arrays = tuple[np.ndarray, ...]


class TrainingSettings(Settings, frozen=True):
    epochs: Count
    batch_size: Count
    patience: Count | None  # epochs without a better dev score; None never stops early
    optimizer: Literal["adam", "sgd"]
    learning_rate: Positive
    weight_decay: NonNegative
    averaging: NonNegative  # the weights kept are a running mean over about this many epochs


class Inputs(ABC):
    """Rows to train on and then rows of the dev set, in the form that a network takes."""

    lengths: np.ndarray  # rows of like length share a batch
    train_size: int
    class_weights: np.ndarray | None = None

    def renew(self, random: np.random.Generator) -> None:  # noqa: B027 (most rows never change)
        """Draw the coming epoch's training rows."""

    @abstractmethod
    def batch(self, rows: np.ndarray) -> tuple[Arrays, np.ndarray]:
        """The network's arguments, and a label's index or probabilities for each output."""
