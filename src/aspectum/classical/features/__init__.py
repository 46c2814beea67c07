"""Blocks of features, fitted on training texts alone and joined side by side."""

from collections.abc import Iterator
from importlib import import_module

import numpy as np
from scipy import sparse

from aspectum.classical.features.block import Block, FeatureWords, Setup
from aspectum.classical.parts import Arrays, Matrix, nested, prefixed
from aspectum.classical.settings import PipelineSettings
from aspectum.errors import AspectumError
from aspectum.install_gensim import require_gensim
from aspectum.text.corpus import Corpus
from aspectum.vectors.table import WordVectors

# In the order of their columns. Each has its settings under this name, and a module of this name.
_BLOCKS = ("ngrams", "nearby", "mean_vectors", "doc2vec", "index")


def check_features(
    settings: PipelineSettings, vectors: WordVectors | None, *, aspects: bool
) -> None:
    chosen = {name for name in _BLOCKS if getattr(settings.features, name)}
    if not aspects and ("index" in chosen or chosen <= {"nearby"}):
        raise AspectumError("These features describe an aspect, and the data has no aspects.")
    if "doc2vec" in chosen:
        require_gensim("doc2vec")
    means = settings.features.mean_vectors
    if means and means.source == "pretrained" and not vectors:
        raise AspectumError("These features need pretrained vectors: give vectors.path=FILE.")


class Features:
    vocabulary: FeatureWords

    def __init__(
        self, settings: PipelineSettings, vectors: WordVectors | None, *, aspects: bool
    ) -> None:
        check_features(settings, vectors, aspects=aspects)
        self._settings, self._vectors = settings, vectors
        self.arrays: Arrays = {}
        setup = Setup(vectors, settings.embedding_dim, aspects)
        self.blocks: dict[str, Block] = {
            name: import_module(f"{__name__}.{name}").BLOCK(block_settings, setup)
            for name in _BLOCKS
            if (block_settings := getattr(settings.features, name))
            and (aspects or name != "nearby")
        }

    def fit(self, corpus: Corpus, targets: np.ndarray, seed: int) -> Matrix:
        """Learn from the corpus, and return its features."""
        self.vocabulary = FeatureWords.of(corpus, targets, self._settings.normaliser.drop_shared)
        if not self.vocabulary.words:
            raise AspectumError("No word of the training texts is left after normalising them.")
        texts = self.vocabulary.read(corpus)
        parts = {name: block.fit(texts, targets, seed) for name, block in self.blocks.items()}
        scale = self._settings.features.scale
        for name, part in parts.items():
            if scale != "none" and not sparse.issparse(part):
                low = part.min(0) if scale == "range" else part.mean(0)
                span = np.ptp(part, axis=0) if scale == "range" else part.std(0)
                self.arrays[f"{name}_scaling"] = np.stack([low, np.where(span > 0, span, 1)])
        return self._joined(parts)

    def transform(self, corpus: Corpus) -> Matrix:
        texts = self.vocabulary.read(corpus)
        return self._joined({name: block.transform(texts) for name, block in self.blocks.items()})

    def _joined(self, parts: dict[str, Matrix]) -> Matrix:
        matrices = list(self._scaled(parts))
        if not any(map(sparse.issparse, matrices)):
            return np.hstack(matrices, dtype=np.float32)
        return sparse.hstack([*map(sparse.csr_matrix, matrices)], "csr", np.float32)

    def _scaled(self, parts: dict[str, Matrix]) -> Iterator[Matrix]:
        for name, part in parts.items():
            if (scaling := self.arrays.get(f"{name}_scaling")) is not None:
                part = (part - scaling[0]) / scaling[1]
                part = part.clip(0, 1) if self._settings.features.scale == "range" else part
            yield part

    def word_vectors(self, words: list[str]) -> np.ndarray | None:
        """The vectors that the features have for these words, if they have any."""
        means = self.blocks.get("mean_vectors")
        if means and "table" in means.arrays:
            return means.arrays["table"][self.vocabulary.numbers(words)]
        return self._vectors.lookup(words) if self._vectors else None

    def state(self) -> Arrays:
        return self.arrays | prefixed({name: block.arrays for name, block in self.blocks.items()})

    def restore(self, vocabulary: FeatureWords, arrays: Arrays) -> None:
        self.vocabulary = vocabulary
        self.arrays = {name: array for name, array in arrays.items() if "." not in name}
        for name, block in self.blocks.items():
            block.arrays = nested(arrays, name)
