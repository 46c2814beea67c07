"""What the blocks of features share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from scipy import sparse

from aspectum.classical.parts import Arrays, Matrix
from aspectum.text.corpus import Corpus
from aspectum.vectors.table import WordVectors

LEARNED_DIM = 100  # of word2vec and doc2vec, unless embedding_dim says otherwise


class Texts(NamedTuple):
    corpus: Corpus
    numbers: np.ndarray  # of each token in the training vocabulary, from 1; 0 if it is not there
    vocabulary: list[str]


class FeatureWords(msgspec.Struct, dict=True):
    words: list[str]
    dropped: list[str]

    @classmethod
    def of(cls, corpus: Corpus, targets: np.ndarray, drop_shared: int) -> Self:
        size, dropped = len(corpus.words), []
        if drop_shared:
            # The words whose worst rank by frequency, over the classes, is best.
            of_token = targets[corpus.text_of_token]
            counts = [
                np.bincount(corpus.texts.values[of_token == each], minlength=size)
                for each in np.unique(targets)
            ]
            ranks = np.argsort(np.argsort(-np.array(counts), kind="stable"))
            shared = np.argsort(ranks.max(0), kind="stable")
            dropped = [corpus.words[i] for i in shared[np.min(counts, 0)[shared] > 0][:drop_shared]]
        present = np.flatnonzero(np.bincount(corpus.texts.values, minlength=size))
        return cls([corpus.words[index] for index in present.tolist()], dropped)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1)}

    def numbers(self, words: list[str]) -> np.ndarray:
        return np.array([self._numbers.get(word, 0) for word in words], np.int32)

    def read(self, corpus: Corpus) -> Texts:
        if self.dropped:
            dropped = set(self.dropped)
            corpus = corpus.without(np.array([word in dropped for word in corpus.words]))
        return Texts(corpus, self.numbers(corpus.words)[corpus.texts.values], self.words)


class Setup(NamedTuple):
    vectors: WordVectors | None
    embedding_dim: int | None
    aspects: bool


class Block(ABC):
    def __init__(self, settings: Any, setup: Setup) -> None:
        self.settings, self.setup = settings, setup
        self.arrays: Arrays = {}  # all that it learns

    def fit(self, texts: Texts, targets: np.ndarray, seed: int) -> Matrix:
        """Learn from the texts, and return their features."""
        return self.transform(texts)

    @abstractmethod
    def transform(self, texts: Texts) -> Matrix: ...


def token_sums(corpus: Corpus, columns: np.ndarray, width: int, weights: np.ndarray) -> Matrix:
    """(texts, width): each token's weight, added into its column."""
    parts = (weights.astype(np.float32), columns, corpus.texts.bounds)
    matrix = sparse.csr_matrix(parts, (len(corpus), width), copy=True)
    matrix.sum_duplicates()
    return matrix


def usual_epochs(tokens: int) -> int:
    """Enough passes for word2vec or doc2vec to see five million tokens, from 10 to 100."""
    return min(max(5_000_000 // max(tokens, 1), 10), 100)


def inverse_frequency(texts_with_term: np.ndarray, texts: int) -> np.ndarray:
    """Smoothed, as scikit-learn has it."""
    return (np.log((1 + texts) / (1 + texts_with_term)) + 1).astype(np.float32)


def word_rarity(texts: Texts) -> np.ndarray:
    """The inverse frequency for each number in the vocabulary, and for 0, the unseen word."""
    width = len(texts.vocabulary) + 1
    counts = token_sums(texts.corpus, texts.numbers, width, np.ones(len(texts.numbers)))
    return inverse_frequency(np.bincount(counts.indices, minlength=width), len(texts.corpus))


def shuffled_once_each[T](documents: Iterable[T], seed: int) -> list[T]:
    """Sentences come once an aspect, and gensim learns badly from a file sorted by label."""
    different = list(dict.fromkeys(documents))
    return [different[index] for index in np.random.default_rng(seed).permutation(len(different))]
