"""Every word that a model knows: its own, and the pretrained ones."""

from collections.abc import Sequence
from threading import Lock

import numpy as np

from aspectum.text.encoding import UNKNOWN, renumber
from aspectum.text.located import Located, Locator
from aspectum.text.spelling import respelt
from aspectum.text.tokens import Tokenizer
from aspectum.vectors.table import WordVectors

_BORROWED_BYTES = 160 << 20  # of pretrained vectors kept at hand; bounds a long stream's memory


class Lexicon:
    """Turns texts into vectors. An unknown word's vector is zero.

    A word that training never saw keeps its pretrained vector.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        pretrained: WordVectors | None,
        words: Sequence[str],
        dim: int,
        respell: bool = False,
    ) -> None:
        self.respell = respell
        self.tokenizer, self.pretrained, self.words = tokenizer, pretrained, list(words)
        self.table = np.zeros((len(words) + 1, dim), np.float32)  # row 0 is the unknown word's
        if pretrained:
            self.table[1:] = pretrained.lookup(words)
        self._own = {word: number for number, word in enumerate(words, 1)}
        self._lock = Lock()  # a server's threads may share a model
        self._forget()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Lexicon, (
            self.tokenizer,
            self.pretrained,
            self.words,
            self.table.shape[1],
            self.respell,
        )

    def _forget(self) -> None:
        self._locator = Locator(self.tokenizer, self._number)
        self._met: dict[int, int] = {}  # a pretrained row's number; they follow the own words
        self._unread: list[int] = []
        self._borrowed = np.empty((0, self.table.shape[1]), np.float32)

    def _number(self, word: str) -> int:
        if number := self._own.get(word):
            return number
        if self.pretrained is None:
            return UNKNOWN
        if (row := self.pretrained.row(word)) is None:
            meant = self.respell and respelt(word.lower(), self.pretrained.ranks)
            return self._number(meant) if meant else UNKNOWN
        if row not in self._met:
            self._met[row] = len(self.table) + len(self._met)
            self._unread.append(row)
        return self._met[row]

    def locate(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, Located]:
        """The different words' vectors, their numbers among the own words or 0, and the tokens."""
        with self._lock:
            self._bound_memory()
            located = self._locator.texts(texts)
            used, (words,) = renumber(located.words)
            vectors = self._vectors(used)
        return vectors, used * (used < len(self.table)), located._replace(words=words)

    def _bound_memory(self) -> None:
        if len(self._met) * self.table[0].nbytes > _BORROWED_BYTES:
            self._forget()

    def _vectors(self, numbers: np.ndarray) -> np.ndarray:
        """For numbers in ascending order."""
        self._read_new_words()
        own = numbers.searchsorted(len(self.table))
        vectors = np.empty((len(numbers), self.table.shape[1]), np.float32)
        vectors[:own] = self.table[numbers[:own]]
        self._borrowed.take(numbers[own:] - len(self.table), 0, vectors[own:], mode="clip")
        return vectors

    def _read_new_words(self) -> None:
        if self.pretrained and self._unread:
            total = len(self._met)
            if total > len(self._borrowed):
                kept, self._borrowed = (
                    self._borrowed,
                    np.empty((4 * total, self.pretrained.dim), np.float32),
                )
                self._borrowed[: len(kept)] = kept
            self._borrowed[total - len(self._unread) : total] = self.pretrained.read(self._unread)
            self._unread = []
