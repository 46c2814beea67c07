"""An aspect's context weighted by nearness: its words, their polarity, their pretrained vectors."""

from functools import cached_property

import numpy as np
from scipy import sparse

from aspectum.classical.features.block import Block, Texts, token_sums, word_rarity
from aspectum.classical.parts import Matrix, unit_rows
from aspectum.classical.settings import Nearby
from aspectum.text.clauses import negated, separation

_VECTOR_SCALE = 0.14  # brings a sentence's weighted sum of unit-length vectors to about length 1


class NearbyBlock(Block):
    settings: Nearby

    def fit(self, texts: Texts, targets: np.ndarray, seed: int) -> Matrix:
        self.arrays["rarity"] = word_rarity(texts) - 1
        if self.settings.lexicon:
            self.arrays |= _lexicon_arrays()
        if vectors := self.setup.vectors:
            table = vectors.lookup(texts.corpus.words)
            shares = np.bincount(texts.corpus.texts.values, minlength=len(table)) / len(
                texts.numbers
            )
            self.arrays["centre"] = (shares @ table).astype(np.float32)
            self.arrays["length"] = np.array(
                [shares @ np.linalg.norm(table, axis=1) or 1], np.float32
            )
        return self.transform(texts)

    def transform(self, texts: Texts) -> Matrix:
        corpus, rarity = texts.corpus, self.arrays["rarity"][texts.numbers]
        assert corpus.in_aspect is not None
        distance = corpus.distances(1 + separation(corpus.words)[corpus.texts.values])
        denied = negated(corpus.words, corpus.texts)

        def near(factor: float) -> np.ndarray:
            return np.exp(-distance / (factor * self.settings.reach)) * (distance > 0)

        def summed(weights: np.ndarray, table: np.ndarray) -> np.ndarray:
            return token_sums(corpus, corpus.texts.values, len(table), weights) @ table

        words = token_sums(
            corpus,
            texts.numbers,
            len(texts.vocabulary) + 1,
            near(0.75) * rarity * (texts.numbers > 0),
        )
        parts = [unit_rows(words)]
        if self.settings.lexicon:
            table = self.arrays["polarity"][[self._lexicon.get(word, 0) for word in corpus.words]]
            parts += [
                summed(w, table)
                for w in (near(0.6) * ~denied, near(2.5) * ~denied, near(1.25) * denied)
            ]
        if vectors := self.setup.vectors:
            table = vectors.lookup(corpus.words)
            parts.append(unit_rows(summed(corpus.in_aspect, table)))
            table = (table - self.arrays["centre"]) * (_VECTOR_SCALE / self.arrays["length"])
            parts += [summed(near(1) * rarity * side, table) for side in (~denied, denied)]
        return sparse.hstack([*map(sparse.csr_matrix, parts)], "csr", np.float32)

    @cached_property
    def _lexicon(self) -> dict[str, int]:
        words = self.arrays["lexicon"].tobytes().decode().split("\n")
        return {word: row for row, word in enumerate(words, 1)}


def _lexicon_arrays() -> dict[str, np.ndarray]:
    """The subjectivity lexicon of Pattern, from TextBlob. The model keeps a copy of it."""
    from textblob.en import sentiment

    words = sorted(sentiment)
    polarity, subjectivity = np.array([(0, 0), *(sentiment[word][None][:2] for word in words)]).T
    return {
        "lexicon": np.frombuffer("\n".join(words).encode(), np.uint8),
        "polarity": np.stack([polarity.clip(0), (-polarity).clip(0), subjectivity], 1).astype(
            np.float32
        ),
    }


BLOCK = NearbyBlock
