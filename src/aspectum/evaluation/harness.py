"""Scoring a model on held-out examples, or by cross-validation."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from aspectum.data.splits import fold_numbers, hold_out
from aspectum.evaluation.metrics import Scores, score
from aspectum.example import Example
from aspectum.models.base import Model


class Evaluation(NamedTuple):
    examples: Sequence[Example]
    probabilities: np.ndarray  # (examples, labels)
    scores: Scores

    @property
    def right(self) -> np.ndarray:
        predicted = np.array(self.scores.labels)[self.probabilities.argmax(axis=1)]
        return predicted == [example.label for example in self.examples]


def evaluate(model: Model, examples: Sequence[Example]) -> Evaluation:
    probabilities = model.predict_proba(examples)
    scores = score(examples, probabilities, model.labels, model.majority_label)
    return Evaluation(examples, probabilities, scores)


def cross_validate(
    fit: Callable[[int, list[Example], list[Example]], Model],
    examples: Sequence[Example],
    folds: int,
    dev_share: float,
    seed: int,
) -> tuple[Scores, list[Scores]]:
    """Scores over all out-of-fold predictions, and for each fold.

    `fit(fold, train, dev)` gets a dev set cut from the other folds, so a fold never steers
    the model that is scored on it.
    """
    numbers = fold_numbers(examples, folds, seed)
    results = []
    for fold in range(folds):
        train, dev = hold_out(list(compress(examples, numbers != fold)), dev_share, seed)
        model = fit(fold, train, dev)
        held = list(compress(examples, numbers == fold))
        model.require_labels(held)
        results.append(evaluate(model, held))
    pooled = score(
        [example for result in results for example in result.examples],
        np.concatenate([result.probabilities for result in results]),
        model.labels,
        model.majority_label,
    )
    return pooled, [result.scores for result in results]
