"""What a fitted pipeline has to show about words."""

import numpy as np

from aspectum.classical.classifiers.base import Classifier
from aspectum.classical.classifiers.linear import Linear
from aspectum.classical.features import Features
from aspectum.classical.features.block import token_sums
from aspectum.classical.features.ngrams import NgramBlock
from aspectum.classical.fitting import LabelledCorpus
from aspectum.models.results import WordViews

_TYPICAL, _STRONGEST, _MAPPED = 80, 15, 60  # words: for each label, for each label, in all


def word_views(
    features: Features, classifier: Classifier, train: LabelledCorpus, labels: list[str]
) -> WordViews:
    corpus, views = train.corpus, WordViews()
    present = token_sums(
        corpus, corpus.texts.values, len(corpus.words), np.ones(len(corpus.texts.values))
    ).sign()
    observed = (
        present.T @ np.eye(len(labels))[train.targets]
    ).T  # texts with a word (labels, words)
    expected = np.bincount(train.targets)[:, None] / len(corpus) * observed.sum(axis=0)
    # Frequency alone would fill every label's cloud with the same words.
    excess = (
        (observed - expected)
        / np.sqrt(expected + 1)
        * [any(map(str.isalnum, w)) for w in corpus.words]
    )
    for label, scores in zip(labels, excess, strict=True):
        best = np.argsort(-scores)[:_TYPICAL]
        views.typical[label] = {corpus.words[i]: float(scores[i]) for i in best if scores[i] > 0}

    ngrams = features.blocks.get("ngrams")
    if isinstance(ngrams, NgramBlock) and isinstance(classifier, Linear):
        for label, weights in zip(
            labels, classifier.arrays["weights"][: ngrams.width].T, strict=True
        ):
            best = np.argsort(-weights)[:_STRONGEST]
            names = ngrams.column_names(features.vocabulary.words, best)
            views.strongest[label] = dict(zip(names, weights[best].tolist(), strict=True))

    words = [
        word for each in views.typical.values() for word in list(each)[: _MAPPED // len(labels)]
    ]
    if (vectors := features.word_vectors(words)) is not None:
        views.vectors = {word: row for word, row in zip(words, vectors, strict=True) if row.any()}
    return views
