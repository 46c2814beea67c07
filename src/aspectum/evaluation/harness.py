"""Scoring a model on held-out examples, or by cross-validation."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from aspectum.data.splits import fold_numbers, hold_out
from aspectum.evaluation.extraction import Extraction
from aspectum.evaluation.metrics import Scores, score
from aspectum.evaluation.overlap import rows_to_score
from aspectum.records import Document, Example, documents_of
from aspectum.runtime.executor import execute

if TYPE_CHECKING:
    from aspectum.models.base import Model

Fit = Callable[[int, list[Document], list[Document]], "Model"]  # from a fold, train and dev
_BLOCK = 16_384  # examples


class Evaluation(NamedTuple):
    examples: Sequence[Example]
    probabilities: np.ndarray  # (examples, labels)
    scores: Scores
    extraction: Extraction | None = None
    items: list[dict[str, Any]] | None = None  # every opinion that is true or was found

    @property
    def right(self) -> np.ndarray:
        predicted = np.array(self.scores.labels)[self.probabilities.argmax(axis=1)]
        return predicted == [example.label for example in self.examples]


def evaluate(
    model: Model, examples: Sequence[Example], *, published: bool = False, is_dev: bool = False
) -> Evaluation:
    """`is_dev` says that these are the model's own dev examples, which it is bound to know."""
    seen = model.seen.among((each.text for each in examples), dev=not is_dev)
    blocks = (examples[start : start + _BLOCK] for start in range(0, len(examples), _BLOCK))
    probabilities = np.concatenate(list(execute(_probabilities, model, blocks)))
    return _scored(model, examples, probabilities, seen, published=published)


def _probabilities(model: Model, examples: Sequence[Example]) -> np.ndarray:
    return model.predict_proba(examples)


def _scored(
    model: Model,
    examples: Sequence[Example],
    probabilities: np.ndarray,
    seen: np.ndarray,
    *,
    published: bool = False,
) -> Evaluation:
    kept, overlap = rows_to_score(seen, complete=model.seen.complete, published=published)
    right = probabilities.argmax(axis=1) == model.targets(examples)
    overlap.score_of_all = float(right.mean())
    overlap.score_of_unseen = None if seen.all() else float(right[~seen].mean())
    examples, probabilities = list(compress(examples, kept)), probabilities[kept]
    scores = score(examples, probabilities, model.labels, model.majority_label)
    scores.seen = overlap
    return Evaluation(examples, probabilities, scores)


def cross_validate(
    fit: Fit,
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
    results, by_fold = [], []
    for fold in range(folds):
        train, dev = hold_out(list(compress(examples, numbers != fold)), dev_share, seed)
        model = fit(fold, documents_of(train), documents_of(dev))
        held = list(compress(examples, numbers == fold))
        model.require_labels(held)
        seen = model.seen.among(each.text for each in held)
        results.append((held, model.predict_proba(held), seen))
        by_fold.append(_scored(model, *results[-1]).scores)
    helds, probabilities, masks = zip(*results, strict=True)
    pooled = [example for held in helds for example in held]
    return _scored(model, pooled, *map(np.concatenate, (probabilities, masks))).scores, by_fold
