"""How far a mean over seeds can be trusted, and whether two models really differ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

LEVEL = 0.05  # below this, a corrected p is significant


class Spread(NamedTuple):
    mean: float
    deviation: float | None  # the sample's standard deviation; one seed has none
    margin: float | None  # half the width of the mean's 95% interval, by Student's t


def spread(values: Sequence[float]) -> Spread:
    count, mean = len(values), float(np.mean(values))
    if count < 2:
        return Spread(mean, None, None)
    deviation = float(np.std(values, ddof=1))
    return Spread(
        mean, deviation, float(special.stdtrit(count - 1, 0.975) * deviation / count**0.5)
    )


def paired_p_value(first: np.ndarray, second: np.ndarray, sentences: np.ndarray) -> float:
    """Two-sided t-test on whether each example was right, given as (seeds, examples).

    Other sentences would move the difference, and so would other seeds of either model. The three
    variances add up, with Satterthwaite's degrees of freedom. Sentences are the units, since the
    aspects of one are not independent.
    """
    differences = np.bincount(sentences, weights=first.mean(0) - second.mean(0))
    if (count := len(differences)) < 2 or np.allclose(differences, 0):
        return 1.0
    by_seed = (each.sum(1) / count for each in (first, second) if len(each) > 1)
    samples = [differences, *by_seed]
    variances = np.array([each.var(ddof=1) / len(each) for each in samples])
    if np.allclose(variances, 0, atol=1e-20):  # nothing for t to go by; the sign test is exact
        return 0.5 ** (count - 1)
    freedom = variances.sum() ** 2 / (variances**2 / [len(each) - 1 for each in samples]).sum()
    return float(2 * special.stdtr(freedom, -abs(differences.mean()) / variances.sum() ** 0.5))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for having made all these tests."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist()
