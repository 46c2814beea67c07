"""Temperature scaling: one number that makes a model's confidence match its dev accuracy."""

import numpy as np

from aspectum.models.arrays import softmax

_FLOOR = 1e-12  # a tree's 0 is an opinion, not a certainty
_LOG_RANGE = (-7.0, 5.0)
_GRID, _ZOOMS = 13, 4  # SciPy's search would take longer to import than this does to run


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
    logs = np.log(probabilities.clip(_FLOOR), dtype=np.float64)

    def loss(log_temperature: float) -> float:
        return -(softened * np.log(softmax(logs / np.exp(log_temperature)).clip(1e-300))).sum()

    low, high = _LOG_RANGE
    for _ in range(_ZOOMS):
        points, step = np.linspace(low, high, _GRID, retstep=True)
        best = min(sorted(points, key=abs), key=loss)
        low, high = best - step, best + step
    return float(np.exp(best))
