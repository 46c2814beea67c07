"""A multi-layer perceptron, trained by the same Lightning module as the memory network."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from aspectum.errors import AspectumError
from aspectum.models.classical.pipeline.classifiers.base import Classifier, Problem
from aspectum.models.classical.pipeline.parts import Matrix, dense
from aspectum.models.neural.inputs import Arrays, Inputs, TrainingSettings

if TYPE_CHECKING:
    from torch import nn

_MAX_WEIGHTS = 50_000_000


@dataclass
class _Inputs(Inputs):
    features: Matrix
    targets: np.ndarray
    train_size: int
    class_weights: np.ndarray | None

    def __post_init__(self) -> None:
        self.lengths = np.full(len(self.targets), 32)  # any constant: rows do not differ in size

    def batch(self, rows: np.ndarray) -> tuple[Arrays, np.ndarray]:
        return (dense(self.features[rows]),), self.targets[rows]


class Mlp(Classifier):
    def fit(self, problem: Problem) -> None:
        from aspectum.models.neural.training import train_network  # loads Lightning

        sizes = [problem.features.shape[1], *self.settings.hidden, problem.classes]
        if sizes[0] * sizes[1] > _MAX_WEIGHTS:
            raise AspectumError(f"{sizes[0]:,} features are too many for the MLP; keep fewer.")
        (dev_features, dev_targets), run, own = problem.dev(), problem.settings, self.settings
        assert run.epochs is not None
        assert run.batch_size is not None
        stack = sparse.vstack if sparse.issparse(dev_features) else np.vstack
        inputs = _Inputs(
            stack([problem.features, dev_features]),
            np.concatenate([problem.targets, dev_targets]),
            len(problem.targets),
            problem.class_weights,
        )
        settings = TrainingSettings(
            run.epochs,
            run.batch_size,
            run.patience,
            "adam",
            own.learning_rate,
            own.weight_decay,
            averaging=1,
        )
        weights, self.log = train_network(
            lambda: self._network(sizes), inputs, settings, problem.options
        )
        self.arrays = {f"layer{index}": array for index, array in enumerate(weights.values())}

    def _network(self, sizes: list[int]) -> "nn.Module":
        from torch import nn

        layers: list[nn.Module] = []
        for before, after in pairwise(sizes):
            layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(self.settings.dropout)]
        return nn.Sequential(*layers[:-2])

    def scores(self, features: Matrix) -> np.ndarray:
        for layer in range(len(self.settings.hidden) + 1):
            weight, bias = self.arrays[f"layer{2 * layer}"], self.arrays[f"layer{2 * layer + 1}"]
            features = (features.clip(min=0) if layer else features) @ weight.T + bias
        return features
