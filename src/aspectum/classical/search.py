"""Grid search. Texts are tokenised once, and features fitted once a fold for all classifiers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from aspectum.classical.fitting import Fitter, LabelledCorpus, features_key
from aspectum.classical.settings import PipelineSettings
from aspectum.cores import cores
from aspectum.data.splits import fold_numbers, held_out
from aspectum.errors import AspectumError
from aspectum.records import Example
from aspectum.training.options import FitOptions
from aspectum.vectors.table import WordVectors

_PARALLEL_FROM = 500_000  # tokens; below, starting processes takes longer than the search


def search(
    settings: PipelineSettings,
    vectors: WordVectors | None,
    examples: Sequence[Example],
    train: LabelledCorpus,
    dev: LabelledCorpus,
    options: FitOptions,
) -> tuple[PipelineSettings, list[dict[str, Any]]]:
    """The settings that scored best, and a row for each that was tried."""
    assert settings.search is not None
    if folds := settings.search.folds:
        numbers = fold_numbers(examples, folds, options.seed)
        splits = [numbers == fold for fold in range(folds)]
    else:
        splits = [held_out(examples, settings.search.share or 0, options.seed)]
    if any(np.unique(train.targets[~held]).size <= train.targets.max() for held in splits):
        raise AspectumError("A label has too few texts to be in every fold of the search.")

    candidates, sharing = settings.candidates(), defaultdict(list)
    for index, (_, candidate) in enumerate(candidates):
        sharing[features_key(candidate)].append(index)
    tasks = list(product(sharing.values(), range(len(splits))))
    quiet = replace(options, workspace=None, loggers=None, callbacks=None, progress=False)
    workers = min(cores(), len(tasks)) if len(train.corpus.texts.values) >= _PARALLEL_FROM else 1
    results = Parallel(workers, max_nbytes=None)(
        delayed(_accuracies)(
            [candidates[i][1] for i in indices], vectors, train, splits[split], dev, quiet
        )
        for indices, split in tasks
    )
    accuracy = np.empty((len(candidates), len(splits)))
    for (indices, split), scores in zip(tasks, results, strict=True):
        accuracy[indices, split] = scores

    best = int(accuracy.mean(axis=1).argmax())
    table = [
        {"settings": values, "accuracy": scores.tolist(), "chosen": index == best}
        for index, ((values, _), scores) in enumerate(zip(candidates, accuracy, strict=True))
    ]
    return candidates[best][1], table


def _accuracies(
    candidates: list[PipelineSettings],
    vectors: WordVectors | None,
    train: LabelledCorpus,
    held: np.ndarray,
    dev: LabelledCorpus,
    options: FitOptions,
) -> list[float]:
    fitter, scored = (
        Fitter(candidates[0], vectors, train.select(~held), dev, options),
        train.select(held),
    )
    features = fitter.features.transform(scored.corpus)
    answers = (
        fitter.classifier(each, calibrated=False).scores(features).argmax(1) for each in candidates
    )
    return [float(np.mean(each == scored.targets)) for each in answers]
