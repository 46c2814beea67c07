"""gensim's paragraph vectors, made to give the same numbers in every process."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from threading import Lock

import numpy as np
from gensim.models import Doc2Vec as Gensim
from gensim.models.doc2vec import TaggedDocument
from gensim.models.doc2vec_inner import train_document_dbow, train_document_dm

from aspectum.classical.features.block import (
    LEARNED_DIM,
    Block,
    Texts,
    shuffled_once_each,
    usual_epochs,
)
from aspectum.classical.parts import Matrix, unit_rows
from aspectum.classical.settings import Doc2Vec
from aspectum.errors import AspectumError
from aspectum.text.encoding import Memo

_LARGE = 1_000_000  # terms; from here on, rare and very frequent ones can be spared
_REMEMBERED = 100_000  # inferred vectors; a sentence comes once for each of its aspects


class Doc2VecBlock(Block):
    """A term is a word's number or a pair's. Documents are packed as bytes, to serve as keys."""

    settings: Doc2Vec

    @property
    def _modes(self) -> list[str]:
        return ["dbow", "dm"] if self.settings.mode == "both" else [self.settings.mode]

    def fit(self, texts: Texts, targets: np.ndarray, seed: int) -> Matrix:
        for mode in self._modes:
            documents = shuffled_once_each(self._documents(texts, mode)[0], seed)
            terms, counts = np.unique(
                np.frombuffer(b"".join(documents), np.int64), return_counts=True
            )
            frequent = counts >= (self.settings.min_count or (5 if counts.sum() > _LARGE else 2))
            if frequent.sum() < 2:
                raise AspectumError("Too few words are frequent; lower features.doc2vec.min_count.")
            self.arrays |= {f"{mode}.terms": terms[frequent], f"{mode}.counts": counts[frequent]}
            model = self._untrained(mode, seed, len(documents))
            tagged = [
                TaggedDocument(self._known(mode, each), [i]) for i, each in enumerate(documents)
            ]
            model.train(tagged, total_examples=len(tagged), epochs=model.epochs)
            self.arrays[f"{mode}.output"] = model.syn1neg
            if mode == "dm":
                self.arrays["dm.words"] = model.wv.vectors
        # Inferred like any other text's: those from training would mislead the classifier.
        return self.transform(texts)

    def transform(self, texts: Texts) -> Matrix:
        views = ((mode, view) for mode in self._modes for view in self._documents(texts, mode))
        return np.hstack(
            [
                unit_rows(np.array([self._inferred[mode][each] for each in view]))
                for mode, view in views
            ]
        )

    def _documents(self, texts: Texts, mode: str) -> list[list[bytes]]:
        """The texts and, for aspects, the windows round them and the aspects alone."""
        corpus, numbers = texts.corpus, texts.numbers.astype(np.int64)
        views = [numbers]
        if corpus.in_aspect is not None:
            views += [
                numbers * (corpus.distance <= self.settings.window),
                numbers * corpus.in_aspect,
            ]
        base = len(texts.vocabulary) + 1 if self.settings.bigrams and mode == "dbow" else 0
        bounds = list(pairwise(corpus.texts.bounds.tolist()))
        return [
            [_terms(view[start:end], base).tobytes() for start, end in bounds] for view in views
        ]

    def _known(self, mode: str, document: bytes) -> list[int]:
        """The document's terms as their places in the vocabulary."""
        known, terms = self.arrays[f"{mode}.terms"], np.frombuffer(document, np.int64)
        places = known.searchsorted(terms).clip(max=len(known) - 1)
        return places[known[places] == terms].tolist()

    def _untrained(self, mode: str, seed: int, documents: int) -> Gensim:
        settings, counts = self.settings, self.arrays[f"{mode}.counts"].tolist()
        usual_sample = 1e-4 if sum(counts) > _LARGE else 1e-3
        model = Gensim(
            dm=int(mode == "dm"),
            vector_size=self.setup.embedding_dim or LEARNED_DIM,
            epochs=settings.epochs or max(usual_epochs(sum(counts)), 20),
            alpha=settings.learning_rate,
            sample=usual_sample if settings.sample is None else settings.sample,
            min_count=1,
            sorted_vocab=0,
            seed=seed,
            workers=1,  # more would make the result depend on their timing
        )
        model.dv.index_to_key = list(range(documents))
        model.build_vocab_from_freq(dict(enumerate(counts)))
        return model

    @cached_property
    def _inferred(self) -> dict[str, Memo[bytes, np.ndarray]]:
        return {mode: Memo(self._inference(mode), _REMEMBERED) for mode in self._modes}

    def _inference(self, mode: str) -> Callable[[bytes], np.ndarray]:
        """As `infer_vector`, but free of Python's string hash and of earlier calls' dice."""
        model, lock = self._untrained(mode, 0, 1), Lock()
        model.syn1neg = _checked(self.arrays[f"{mode}.output"], model.syn1neg)
        frozen = {
            "learn_words": False,
            "learn_hidden": False,
            "doctags_lockf": np.ones(1, np.float32),
        }
        if mode == "dm":
            model.wv.vectors = _checked(self.arrays["dm.words"], model.wv.vectors)
        step = train_document_dm if mode == "dm" else train_document_dbow
        # Half the passes of training do as well here, as only one vector moves.
        rates = np.linspace(model.alpha, model.min_alpha, model.epochs // 2 + 1).tolist()

        def infer(document: bytes) -> np.ndarray:
            terms, vector = (
                self._known(mode, document),
                np.zeros((1, model.vector_size), np.float32),
            )
            with lock:
                model.random.seed(0)
                for rate in rates:
                    step(model, terms, [0], rate, doctag_vectors=vector, **frozen)
            return vector[0]

        return infer


def _terms(numbers: np.ndarray, base: int) -> np.ndarray:
    """The known words in order, each followed by its pair with the next if there is a base."""
    if base:
        following = np.append(numbers[1:], 0)[: len(numbers)]
        pairs = (numbers * base + following) * (numbers > 0) * (following > 0)
        numbers = np.stack([numbers, pairs], axis=1).ravel()
    return numbers[numbers > 0]


def _checked(stored: np.ndarray, like: np.ndarray) -> np.ndarray:
    """gensim's compiled code trusts the shape, and this array may have come from a file."""
    return np.array(stored.reshape(like.shape), np.float32, order="C")


BLOCK = Doc2VecBlock
