"""What the classifiers share. scikit-learn fits them; what it learned is kept as plain arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from aspectum.arrays import softmax
from aspectum.classical.parts import Arrays, Matrix
from aspectum.classical.settings import PipelineSettings
from aspectum.models.calibration import fit_temperature
from aspectum.training.options import FitLog, FitOptions


@dataclass(frozen=True)
class Problem:
    features: Matrix
    targets: np.ndarray
    class_weights: np.ndarray | None
    aspects: bool
    dev: Callable[[], tuple[Matrix, np.ndarray]]  # a function, as few fits need its features
    settings: PipelineSettings
    options: FitOptions

    @property
    def classes(self) -> int:
        return int(self.targets.max()) + 1

    @property
    def sample_weights(self) -> np.ndarray | None:
        return None if self.class_weights is None else self.class_weights[self.targets]

    def one_against_rest(self) -> list[np.ndarray]:
        """Yes-or-no targets: for the second of two classes, or for each of more."""
        return [self.targets == each for each in range(self.classes)][self.classes == 2 :]


class Classifier(ABC):
    def __init__(self, settings: Any) -> None:
        self.settings = settings
        self.arrays: Arrays = {}  # all that it learns
        self.log = FitLog()

    @abstractmethod
    def fit(self, problem: Problem) -> None: ...

    @abstractmethod
    def scores(self, features: Matrix) -> np.ndarray:
        """(examples, classes); the highest wins."""

    @property
    def gives_margins(self) -> bool:
        """Whether the scores are on no particular scale, as opposed to log-probabilities."""
        return False

    def calibrate(self, problem: Problem) -> None:
        """Scale margins so that their softmax fits the dev set. No prediction changes."""
        if self.gives_margins:
            features, targets = problem.dev()
            temperature = fit_temperature(softmax(self.scores(features)), targets)
            self.arrays["scale"] = np.array([1 / temperature])

    def probabilities(self, features: Matrix) -> np.ndarray:
        return softmax(self.scores(features) * self.arrays.get("scale", 1.0))


def for_each_class(columns: np.ndarray) -> np.ndarray:
    """A single column of margins is the second class's against the first."""
    return np.hstack([-columns, columns]) / 2 if columns.shape[1] == 1 else columns


def log_shares(votes: np.ndarray) -> np.ndarray:
    return np.log(votes / votes.sum(axis=1, keepdims=True) + 1e-12)
