"""Fitting features and a classifier on one training set: the whole one, or a search's fold."""

import warnings
from dataclasses import dataclass
from functools import cache

import msgspec
import numpy as np
import xxhash
from threadpoolctl import threadpool_limits

from aspectum.classical.classifiers import new_classifier
from aspectum.classical.classifiers.base import Classifier, Problem
from aspectum.classical.features import Features
from aspectum.classical.parts import Matrix
from aspectum.classical.settings import PipelineSettings
from aspectum.files import digest
from aspectum.recent import Recent
from aspectum.text.corpus import Corpus
from aspectum.training.options import FitOptions
from aspectum.vectors.table import WordVectors

# Learning vectors takes minutes, so the jobs of a sweep that differ in their classifier share them.
_learned = Recent[tuple[Features, Matrix]](12)  # ten folds, one split and the whole


@dataclass(frozen=True)
class LabelledCorpus:
    corpus: Corpus
    targets: np.ndarray

    def select(self, rows: np.ndarray) -> LabelledCorpus:
        return LabelledCorpus(self.corpus.select(rows), self.targets[rows])


class Fitter:
    """Fits the features once, then any number of classifiers on them."""

    def __init__(
        self,
        settings: PipelineSettings,
        vectors: WordVectors | None,
        train: LabelledCorpus,
        dev: LabelledCorpus,
        options: FitOptions,
    ) -> None:
        self._targets, self._options = train.targets, options
        self._aspects = train.corpus.in_aspect is not None
        self.features, self._matrix = _fitted_features(settings, vectors, train, options.seed)
        self._dev = cache(lambda: (self.features.transform(dev.corpus), dev.targets))

    def classifier(self, settings: PipelineSettings, *, calibrated: bool) -> Classifier:
        matrix, targets, weights = self._matrix, self._targets, None
        counts = np.bincount(targets)
        if settings.balance == "weights":
            weights = counts.mean() / counts
        elif settings.balance != "none":
            size = counts.max() if settings.balance == "oversample" else counts.min()
            rows = _resampled(targets, int(size), self._options.seed)
            matrix, targets = matrix[rows], targets[rows]
        problem = Problem(
            matrix, targets, weights, self._aspects, self._dev, settings, self._options
        )
        classifier = new_classifier(settings.classifier)
        # One thread gives the same sums under any launcher.
        with threadpool_limits(1), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*failed to converge")  # the dev score tells
            classifier.fit(problem)
            if calibrated:
                classifier.calibrate(problem)
        return classifier


def features_key(settings: PipelineSettings) -> str:
    return digest(
        msgspec.to_builtins([settings.normaliser, settings.features, settings.embedding_dim])
    )


def _fitted_features(
    settings: PipelineSettings, vectors: WordVectors | None, train: LabelledCorpus, seed: int
) -> tuple[Features, Matrix]:
    corpus = train.corpus
    features = Features(settings, vectors, aspects=corpus.in_aspect is not None)
    if not (settings.features.doc2vec or settings.features.mean_vectors):
        return features, features.fit(corpus, train.targets, seed)
    arrays = (*corpus.texts, train.targets, corpus.in_aspect)
    content = [xxhash.xxh3_64_hexdigest(each.tobytes()) for each in arrays if each is not None]
    key = digest(
        [features_key(settings), vectors and vectors.fingerprint, corpus.words, content, seed]
    )
    return _learned.get(key, lambda: (features, features.fit(corpus, train.targets, seed)))


def _resampled(targets: np.ndarray, size: int, seed: int) -> np.ndarray:
    """`size` rows of each class. None is repeated before all of its class have been taken."""
    random = np.random.default_rng(seed)
    classes = (np.flatnonzero(targets == each) for each in np.unique(targets))
    return np.sort(np.concatenate([np.resize(random.permutation(rows), size) for rows in classes]))
