"""Word numbers by position, each word's distance from the aspect, and a number for the aspect."""

import numpy as np
import xxhash

from aspectum.classical.features.block import Block, Texts, token_sums
from aspectum.classical.parts import Matrix
from aspectum.classical.settings import Index


class IndexBlock(Block):
    settings: Index

    def fit(self, texts: Texts, targets: np.ndarray, seed: int) -> Matrix:
        self.arrays["aspects"] = np.unique(self._aspect_keys(texts))
        return self.transform(texts)

    def transform(self, texts: Texts) -> Matrix:
        corpus, length = texts.corpus, self.settings.length
        position = np.arange(len(texts.numbers)) - corpus.texts.bounds[corpus.text_of_token]
        fits = position < length
        rows, columns = corpus.text_of_token[fits], position[fits]
        features = np.zeros((len(corpus), 2 * length + 1), np.float32)  # 0 is padding
        features[rows, columns] = texts.numbers[fits] + 1
        features[rows, length + columns] = corpus.distance[fits].clip(max=length) + 1
        known, keys = self.arrays["aspects"], self._aspect_keys(texts)
        features[:, -1] = np.where(np.isin(keys, known), known.searchsorted(keys) + 1, 0)
        return features

    def _aspect_keys(self, texts: Texts) -> np.ndarray:
        """A hash of each aspect's different words."""
        corpus = texts.corpus
        words = token_sums(corpus, texts.numbers, len(texts.vocabulary) + 1, corpus.distance == 0)
        words.eliminate_zeros()
        rows = np.split(words.indices.astype("<i4"), words.indptr[1:-1])
        return np.array([xxhash.xxh3_64_intdigest(row.tobytes()) for row in rows], np.uint64)


BLOCK = IndexBlock
