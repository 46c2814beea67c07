"""Temperature scaling: one number that makes a model's confidence match its dev accuracy."""

import numpy as np

from aspectum.arrays import softmax

_TINY = 1e-300
_LOG_RANGE = (-7.0, 5.0)
_GRID, _ZOOMS = 13, 4  # SciPy's search would take longer to import than this does to run


def tempered(probabilities: np.ndarray, temperature: float, smoothing: float = 0) -> np.ndarray:
    """Flatter above 1, sharper below. The labels keep their order.

    `smoothing` is first added to every probability, for a model whose 0 is no certainty.
    """
    if temperature == 1:
        return probabilities
    return softmax(_logs(probabilities, smoothing) / temperature)


def fit_temperature(probabilities: np.ndarray, targets: np.ndarray, smoothing: float = 0) -> float:
    """The one with the lowest log loss.

    As in Platt's method, the targets are softened by one example for each label, so that a small
    dev set without a mistake does not make the model certain of everything.
    """
    count, labels = probabilities.shape
    softened = (np.eye(labels)[targets] * count + 1) / (count + labels)
    logs = _logs(probabilities, smoothing)

    def loss(log_temperature: float) -> float:
        return -(softened * np.log(softmax(logs / np.exp(log_temperature)).clip(_TINY))).sum()

    low, high = _LOG_RANGE
    for _ in range(_ZOOMS):
        points, step = np.linspace(low, high, _GRID, retstep=True)
        best = min(sorted(points, key=abs), key=loss)
        low, high = best - step, best + step
    return float(np.exp(best))


def _logs(probabilities: np.ndarray, smoothing: float) -> np.ndarray:
    return np.log(probabilities.astype(np.float64) + max(smoothing, _TINY))
