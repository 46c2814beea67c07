"""Word vectors averaged with TF-IDF weights: pretrained ones, or word2vec's from training."""

import numpy as np

from aspectum.classical.features.block import (
    LEARNED_DIM,
    Block,
    Texts,
    shuffled_once_each,
    token_sums,
    usual_epochs,
    word_rarity,
)
from aspectum.classical.parts import Matrix, unit_rows
from aspectum.classical.settings import MeanVectors
from aspectum.errors import AspectumError
from aspectum.install_gensim import require_gensim

_REACH = 4  # for aspects, a second mean weights each word by exp(-distance / this)


class MeanVectorBlock(Block):
    settings: MeanVectors

    def fit(self, texts: Texts, targets: np.ndarray, seed: int) -> Matrix:
        self.arrays["idf"] = word_rarity(texts)
        if self.settings.source != "pretrained":
            self.arrays["table"] = self._word2vec(texts, seed)
        return self.transform(texts)

    def _word2vec(self, texts: Texts, seed: int) -> np.ndarray:
        require_gensim("word2vec")
        from gensim.models import Word2Vec

        settings, dim = self.settings, self.setup.embedding_dim or LEARNED_DIM
        if np.bincount(texts.numbers).max() < settings.min_count:
            raise AspectumError(
                "No word is frequent enough; lower features.mean_vectors.min_count."
            )
        learned = Word2Vec(
            shuffled_once_each(map(tuple, texts.corpus.word_lists()), seed),
            vector_size=dim,
            sg=int(settings.source == "skipgram"),
            window=settings.context,
            min_count=settings.min_count,
            sample=settings.sample,
            epochs=settings.epochs or usual_epochs(len(texts.numbers)),
            seed=seed,
            workers=1,  # more would make the result depend on their timing
        ).wv
        table = np.zeros((len(texts.vocabulary) + 1, dim), np.float32)
        numbers = [number for number, word in enumerate(texts.vocabulary, 1) if word in learned]
        table[numbers] = learned[[texts.vocabulary[number - 1] for number in numbers]]
        return table

    def transform(self, texts: Texts) -> Matrix:
        corpus, idf = texts.corpus, self.arrays["idf"][texts.numbers]
        if self.settings.source == "pretrained":  # a word that training never saw keeps its vector
            assert self.setup.vectors is not None
            columns, table = corpus.texts.values, self.setup.vectors.lookup(corpus.words)
        else:
            columns, table = texts.numbers, self.arrays["table"]
        weights = [idf]
        if corpus.in_aspect is not None:
            weights += [
                idf * np.exp(-corpus.distance / _REACH) * ~corpus.in_aspect,
                corpus.in_aspect,
            ]
        return np.hstack(
            [unit_rows(token_sums(corpus, columns, len(table), w) @ table) for w in weights]
        )


BLOCK = MeanVectorBlock
