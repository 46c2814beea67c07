"""Exact-match precision, recall and F1, over sets of items such as triplets."""

from collections.abc import Callable, Hashable, Sequence, Set
from typing import Any

import numpy as np

from aspectum.evaluation.metrics import RESAMPLES, ClassScores, interval, match_scores

Items = Sequence[Set[Hashable]]  # a set for each text


def match_counts(found: Items, true: Items) -> np.ndarray:
    """(texts, 3): how many items are right, found and true."""
    counts = [(len(a & b), len(a), len(b)) for a, b in zip(found, true, strict=True)]
    return np.array(counts, np.int64).reshape(-1, 3)


def matches(found: Items, true: Items) -> ClassScores:
    return match_scores(*match_counts(found, true).sum(0).tolist())


def matches_of(found: Items, true: Items, view: Callable[[Any], Hashable | None]) -> ClassScores:
    """Of what `view` makes of each item. It gives None for those that are not to count."""
    viewed = ([{view(item) for item in own} - {None} for own in side] for side in (found, true))
    return matches(*viewed)


def match_intervals(counts: np.ndarray) -> dict[str, tuple[float, float]]:
    """95%, by bootstrap over texts. Those with the same counts are interchangeable."""
    kinds, sizes = np.unique(counts, axis=0, return_counts=True)
    drawn = np.random.RandomState(0).multinomial(len(counts), sizes / len(counts), RESAMPLES)
    right, found, true = (drawn @ kinds).T
    return {
        "precision": interval(right / found.clip(1)),
        "recall": interval(right / true.clip(1)),
        "f1": interval(2 * right / (found + true).clip(1)),
    }


def f1_shares(counts: np.ndarray) -> np.ndarray:
    """A number for each text, whose mean is the F1 and varies as it does. For a paired test."""
    right, sizes = counts[:, 0], counts[:, 1:].sum(1)
    f1 = 2 * right.sum() / max(sizes.sum(), 1)
    return f1 + (2 * right - f1 * sizes) / max(sizes.mean(), 1e-9)
