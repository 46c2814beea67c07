"""From examples to arrays of word numbers."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from aspectum.example import Example

K = TypeVar("K")
V = TypeVar("V")

UNKNOWN = 0
_MEMO_SIZE = 500_000  # bounds the memory of a long stream


class Ragged(NamedTuple):
    """Rows of different lengths, end to end: row i is values[bounds[i]:bounds[i + 1]]."""

    values: np.ndarray
    bounds: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)


class Encoded(NamedTuple):
    context: Ragged  # the words that are not the aspect
    distance: np.ndarray  # of each context word from the aspect's nearest word; 1 is next to it
    aspect: Ragged
    length: np.ndarray  # of each text, in words, with its aspect


class Memo(dict[K, V]):
    """A function's results as a dict, so that `map` can look them up without entering Python."""

    def __init__(self, compute: Callable[[K], V], size: int = _MEMO_SIZE) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, key: K) -> V:
        if len(self) >= self._size:
            self.clear()
        self[key] = value = self._compute(key)
        return value


class Splitter(Protocol):
    def pieces(self, chunk: str) -> list[str]: ...

    def words(self, piece: str) -> list[str]: ...


class Encoder:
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

    def examples(self, examples: Sequence[Example]) -> Encoded:
        # The aspect's occurrences cut a text into stretches of context, one more than they are.
        stretches, mentions = [], []
        for text, spans, _ in examples:
            position = 0
            for start, end in spans:
                stretches.append(text[position:start])
                mentions.append(text[start:end])
                position = end
            stretches.append(text[position:])
        first_mention = bounds_of(np.array([len(example[1]) for example in examples], np.int64))
        first_stretch = first_mention + np.arange(len(first_mention))
        context, aspect = self.texts(stretches), self.texts(mentions)
        distance = _distances(context, first_stretch)
        context = Ragged(context.values, context.bounds[first_stretch])
        aspect = Ragged(aspect.values, aspect.bounds[first_mention])
        return Encoded(context, distance, aspect, context.lengths + aspect.lengths)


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


def _distances(stretches: Ragged, first_stretch: np.ndarray) -> np.ndarray:
    """Each word's distance from the nearer end of its stretch that touches the aspect."""
    far = 1 << 30
    before = stretches.bounds[:-1].astype(np.int32) - 1
    after = stretches.bounds[1:].astype(np.int32)
    before[first_stretch[:-1]] = -far  # no aspect before a text's first stretch
    after[first_stretch[1:] - 1] = far  # nor after its last
    position, lengths = np.arange(len(stretches.values), dtype=np.int32), stretches.lengths
    return np.minimum(position - before.repeat(lengths), after.repeat(lengths) - position)
