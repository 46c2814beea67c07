"""From texts to arrays of word numbers."""

import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

import numpy as np

UNKNOWN = 0
_MEMO_SIZE = 500_000  # bounds the memory of a long stream


class Ragged(NamedTuple):
    """Rows of different lengths, end to end: row i is values[bounds[i]:bounds[i + 1]]."""

    values: np.ndarray
    bounds: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)


class Memo[K, V](dict[K, V]):
    """A function's results as a dict, so that `map` can look them up without entering Python."""

    def __init__(self, compute: Callable[[K], V], size: int = _MEMO_SIZE) -> None:
        self._compute, self._size = compute, size

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Memo, (self._compute, self._size)

    def __missing__(self, key: K) -> V:
        if len(self) >= self._size:
            self.clear()
        self[key] = value = self._compute(key)
        return value


class Splitter(Protocol):
    def pieces(self, chunk: str) -> list[str]: ...

    def words(self, piece: str) -> list[str]: ...


class Numberer:
    """Tokenises each different run of non-space characters once, and remembers its numbers.

    Splitting, looking up and joining are then all that a text costs, and they run in C.
    """

    def __init__(self, splitter: Splitter, number: Callable[[str], int]) -> None:
        by_word = Memo[str, bytes](lambda word: number(word).to_bytes(4, sys.byteorder))
        self._memo = _joined(splitter.pieces, _joined(splitter.words, by_word))

    def texts(self, texts: Iterable[str]) -> Ragged:
        join, packed = b"".join, self._memo.__getitem__
        rows = [join(map(packed, text.split())) for text in texts]
        bounds = bounds_of(np.fromiter(map(len, rows), np.int64, len(rows)) // 4)
        return Ragged(np.frombuffer(join(rows), np.int32), bounds)


def _joined(split: Callable[[str], list[str]], parts: Memo[str, bytes]) -> Memo[str, bytes]:
    join, packed = b"".join, parts.__getitem__
    return Memo(lambda whole: join(map(packed, split(whole))))


def renumber(*numbers: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The different word numbers in order, from UNKNOWN on, and `numbers` as places there."""
    ordered = np.sort(np.concatenate([np.array([UNKNOWN], np.int32), *numbers], axis=None))
    used = np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
    places = np.empty(used[-1] + 1, np.int32)
    places[used] = np.arange(len(used))
    return used, [places.take(each) for each in numbers]


def bounds_of(lengths: np.ndarray) -> np.ndarray:
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds
