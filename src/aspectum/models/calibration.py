"""Temperature scaling: one number that makes a model's confidence match its dev accuracy."""

import numpy as np

from aspectum.models.arrays import softmax

_FLOOR = 1e-12  # a tree's 0 is an opinion, not a certainty
_TEMPERATURES = np.geomspace(0.1, 50, 250)


def tempered(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    """Flatter above 1, sharper below. The labels keep their order."""
    if temperature == 1:
        return probabilities
    return softmax(np.log(probabilities.clip(_FLOOR), dtype=np.float64) / temperature)


def fit_temperature(probabilities: np.ndarray, targets: np.ndarray) -> float:
    """The one with the lowest log loss.

    As in Platt's method, the targets are softened by one example for each label, so that a small
    dev set without a mistake does not make the model certain of everything.
    """
    count, labels = probabilities.shape
    softened = (np.eye(labels)[targets] * count + 1) / (count + labels)
    losses = [
        -(softened * np.log(tempered(probabilities, each).clip(1e-300))).sum()
        for each in _TEMPERATURES
    ]
    return float(_TEMPERATURES[np.argmin(losses)])
