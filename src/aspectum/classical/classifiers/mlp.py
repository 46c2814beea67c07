"""A multi-layer perceptron, trained by the same Lightning module as the memory network."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from aspectum.classical.classifiers.base import Classifier, Problem
from aspectum.classical.parts import Matrix, dense
from aspectum.errors import AspectumError
from aspectum.networks.settings import TrainingSettings
from aspectum.training.inputs import Inputs, Objective

if TYPE_CHECKING:
    from torch import nn

_MAX_WEIGHTS = 50_000_000


@dataclass
class _Inputs(Inputs):
    features: Matrix
    targets: np.ndarray

    def __post_init__(self) -> None:
        self.lengths = np.full(len(self.targets), 32)  # any constant: rows do not differ in size

    def batch(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return dense(self.features[rows]), self.targets[rows]


class Mlp(Classifier):
    def fit(self, problem: Problem) -> None:
        import torch

        from aspectum.training.trainer import train_network  # loads Lightning

        sizes = [problem.features.shape[1], *self.settings.hidden, problem.classes]
        if sizes[0] * sizes[1] > _MAX_WEIGHTS:
            raise AspectumError(f"{sizes[0]:,} features are too many for the MLP; keep fewer.")
        run, own = problem.settings, self.settings
        assert run.epochs is not None
        assert run.batch_size is not None
        settings = TrainingSettings(
            run.epochs,
            run.batch_size,
            run.patience,
            "adam",
            own.learning_rate,
            own.weight_decay,
            averaging=1,
        )
        torch.manual_seed(problem.options.seed)
        network, objective = self._network(sizes), Objective(problem.class_weights)
        train, dev = _Inputs(problem.features, problem.targets), _Inputs(*problem.dev())
        self.log = train_network(network, train, dev, objective, settings, problem.options)
        self.arrays = {f"layer{i}": w.numpy() for i, w in enumerate(network.state_dict().values())}

    def _network(self, sizes: list[int]) -> nn.Module:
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
