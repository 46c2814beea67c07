"""What a task gives to training: rows that make batches, and an objective."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

Tensor = Any  # torch's, which a task does not import until it trains


class Inputs(ABC):
    """One split's rows, such as sentences, in the form that a network takes."""

    lengths: np.ndarray  # of each row; those of like length share a batch

    def renew(self, random: np.random.Generator) -> None:  # noqa: B027 (most rows never change)
        """Draw the coming epoch's rows. Their number stays."""

    @abstractmethod
    def batch(self, rows: np.ndarray) -> tuple[Any, Any]:
        """The network's argument, and the objective's targets."""


class Objective:
    """Classification. A target is a label's index, or a probability for each label."""

    metrics: tuple[str, ...] = ("accuracy", "macro_f1")
    monitor: str | None = None  # the metric that chooses the epoch, if the loss is no guide

    def __init__(self, class_weights: np.ndarray | None = None, smoothing: float = 0) -> None:
        self.class_weights, self.smoothing = class_weights, smoothing

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Summed over the batch."""
        from torch.nn.functional import cross_entropy

        weights = None if self.class_weights is None else outputs.new_tensor(self.class_weights)
        return cross_entropy(
            outputs, targets, weights, reduction="sum", label_smoothing=self.smoothing
        )

    def divergence(self, first: Tensor, second: Tensor) -> Tensor:
        """Between two passes with different dropout, for R-Drop (Liang et al. 2021)."""
        first, second = first.log_softmax(-1), second.log_softmax(-1)
        return ((first.exp() - second.exp()) * (first - second)).sum()

    def tally(self, outputs: Tensor, targets: Tensor) -> np.ndarray:
        """(3, classes), to be added up over batches: how often each was right, chosen and true."""
        chosen, true = outputs.argmax(1), targets.argmax(1) if targets.ndim > 1 else targets
        counts = (chosen[chosen == true], chosen, true)
        return np.stack([each.bincount(minlength=outputs.shape[1]).cpu() for each in counts])

    def scores(self, tally: np.ndarray) -> dict[str, float]:
        right, chosen, true = tally[:, tally.any(0)]
        f1 = 2 * right / (chosen + true)
        return {"accuracy": right.sum() / true.sum(), "macro_f1": f1.mean()}
