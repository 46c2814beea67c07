"""Always the most frequent training label: the score that any model must beat."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from aspectum.models.base import Model
from aspectum.records import Example
from aspectum.training.options import FitLog, FitOptions


class Majority(Model):
    """All that it learns is the label counts, which every model keeps."""

    def _fit(self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions) -> FitLog:
        options.refuse_lightning()
        return FitLog()

    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
        counts = np.array(list(self.label_counts.values()))
        return np.tile(counts / counts.sum(), (len(examples), 1))

    def save_state(self, folder: Path) -> None:
        pass

    def load_state(self, folder: Path) -> None:
        pass
