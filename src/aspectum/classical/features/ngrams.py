"""Counts and TF-IDF of word n-grams, over the text and over windows round the aspect.

An n-gram is one integer, so counting is a sort and no string is ever built.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from aspectum.classical.features.block import Block, Texts, inverse_frequency
from aspectum.classical.parts import Matrix, unit_rows
from aspectum.classical.settings import Ngrams
from aspectum.errors import AspectumError


class NgramBlock(Block):
    settings: Ngrams

    def fit(self, texts: Texts, targets: np.ndarray, seed: int) -> Matrix:
        size, min_df, parts = len(texts.corpus), self.settings.min_df, []
        least = min_df if isinstance(min_df, int) else math.ceil(min_df * size)
        for name, keys, counts in self._counted(texts):
            frequency = np.diff(counts.indptr)
            kept = np.flatnonzero(frequency >= least)
            kept = kept[self._selected(counts[:, kept], targets)] if self.settings.keep else kept
            self.arrays[f"{name}.keys"] = keys[kept]
            self.arrays[f"{name}.idf"] = inverse_frequency(frequency[kept], size)
            parts.append(self._weighted(name, counts[:, kept].tocsr()))
        if not any(part.shape[1] for part in parts):
            raise AspectumError(
                f"No word is in {least} training texts; lower features.ngrams.min_df."
            )
        return sparse.hstack(parts, "csr")

    def transform(self, texts: Texts) -> Matrix:
        parts: list[Matrix] = []
        for name, keys, counts in self._counted(texts):
            known = self.arrays[f"{name}.keys"]
            places = known.searchsorted(keys)
            found = np.flatnonzero(places != known.searchsorted(keys, "right"))
            rows = counts[:, found].tocsr()
            shape = (len(texts.corpus), len(known))
            matrix = sparse.csr_matrix((rows.data, places[found][rows.indices], rows.indptr), shape)
            parts.append(self._weighted(name, matrix))
        return sparse.hstack(parts, "csr")

    def column_names(self, vocabulary: list[str], columns: np.ndarray) -> list[str]:
        names, words = [], ["", *vocabulary, "<aspect>"]
        keys = [(name, self.arrays[f"{name}.keys"]) for name in self._view_names()]
        starts = np.cumsum([0, *(len(each) for _, each in keys)])
        for column in columns:
            view = starts.searchsorted(column, "right") - 1
            key, parts = int(keys[view][1][column - starts[view]]), list[str]()
            while key:
                key, number = divmod(key, len(words))
                parts.insert(0, words[number])
            names.append(" ".join(parts) + (f" ({keys[view][0]})" if view else ""))
        return names

    @property
    def width(self) -> int:
        return sum(len(self.arrays[f"{name}.keys"]) for name in self._view_names())

    def _view_names(self) -> list[str]:
        windows = [f"within {width}" for width in self.settings.windows]
        return ["text", "aspect", *windows] if self.setup.aspects and windows else ["text"]

    def _views(self, texts: Texts) -> Iterator[np.ndarray]:
        """Each view's word numbers, with 0 for the tokens outside it."""
        corpus, numbers = texts.corpus, texts.numbers
        yield numbers
        if corpus.in_aspect is None or not self.settings.windows:
            return
        yield numbers * corpus.in_aspect
        # One mark stands for the aspect, so that "great <aspect>" is learned once for all aspects.
        marked = np.where(corpus.in_aspect, len(texts.vocabulary) + 1, numbers)
        for width in self.settings.windows:
            yield marked * (corpus.distance <= width)

    def _counted(self, texts: Texts) -> Iterator[tuple[str, np.ndarray, Matrix]]:
        """For each view: its name, its n-grams in order, and their counts as a CSC matrix."""
        base, longest = len(texts.vocabulary) + 2, self.settings.longest
        if base**longest >= 2**63:
            raise AspectumError(f"{base:,} different words are too many for {longest}-grams.")
        rows = texts.corpus.text_of_token
        for name, numbers in zip(self._view_names(), self._views(texts), strict=True):
            keys, whole, found = numbers.astype(np.int64), numbers > 0, []
            for extra in range(longest):
                if extra:
                    keys = keys[:-1] * base + numbers[extra:]
                    whole = whole[:-1] & (numbers[extra:] > 0) & (rows[:-extra] == rows[extra:])
                found.append(_count(keys[whole], rows[extra:][whole], len(texts.corpus)))
            all_keys, counts = zip(*found, strict=True)
            yield name, np.concatenate(all_keys), sparse.hstack(counts, "csc")

    def _selected(self, counts: Matrix, targets: np.ndarray) -> np.ndarray:
        from sklearn.feature_selection import chi2

        keep, width = self.settings.keep, counts.shape[1]
        if not width:
            return np.arange(0)
        wanted = keep if isinstance(keep, int) else math.ceil((keep or 1) * width)
        return np.sort(np.argsort(-chi2(counts, targets)[0], kind="stable")[:wanted])

    def _weighted(self, view: str, counts: Matrix) -> Matrix:
        weighting = self.settings.weighting
        if weighting == "binary":
            counts.data[:] = 1
        elif weighting == "log_tfidf":
            counts.data = 1 + np.log(counts.data)
        if weighting.endswith("tfidf"):
            counts.data *= self.arrays[f"{view}.idf"][counts.indices]
            unit_rows(counts)
        return counts


def _count(keys: np.ndarray, rows: np.ndarray, size: int) -> tuple[np.ndarray, Matrix]:
    """The different keys in order, and how often each of `size` rows has each."""
    bits = size.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits < 64:  # sorting values beats sorting indices
        packed = (keys << bits) | rows
        packed.sort()
        keys, rows = packed >> bits, (packed & ((1 << bits) - 1)).astype(np.int32)
    else:
        order = keys.argsort(kind="stable")
        keys, rows = keys[order], rows[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    parts = (np.ones(len(keys), np.float32), rows, np.append(starts, len(keys)))
    counts = sparse.csc_matrix(parts, (size, len(starts)))
    counts.sum_duplicates()
    return keys[starts], counts


BLOCK = NgramBlock
