"""Texts cut to a length that a network can read, and padded batches of them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from aspectum.networks.batch import Batch
from aspectum.records import Example, Span
from aspectum.text.encoding import Ragged, bounds_of, renumber
from aspectum.text.located import Located

_APART = 1 << 32  # more than any text's length, so that offsets of all texts sort as one list


class Tokens(NamedTuple):
    located: Located
    vectors: np.ndarray | None = None  # (words, dim), unless the network holds them itself
    tuned: np.ndarray | None = None  # (words,) as in `Batch`
    parents: np.ndarray | None = None  # (tokens,) likewise


class Passages:
    """Stretches of tokens. Passage p is the `lengths[p]` tokens from `first[p]` on."""

    def __init__(self, tokens: Tokens, first: np.ndarray, lengths: np.ndarray) -> None:
        self.tokens, self.first, self.lengths = tokens, first, lengths

    def batch(self, rows: np.ndarray) -> Batch:
        lengths = self.lengths[rows]
        steps = np.arange(max(lengths.max(), 1))
        filled = steps < lengths[:, None]
        located, vectors, tuned, parents = self.tokens

        def padded(of_tokens: np.ndarray) -> np.ndarray:
            values = np.zeros(filled.shape, np.int64)
            if len(of_tokens):
                values += of_tokens.take(self.first[rows, None] + steps, mode="clip") * filled
            return values

        none = np.empty(0, np.int64)
        batch = Batch(padded(located.words), np.maximum(lengths, 1), none, none, none, none)
        if parents is not None:
            batch = batch._replace(parents=padded(parents))
        if vectors is None or tuned is None:
            return batch
        used, (words,) = renumber(batch.words)
        return batch._replace(words=words, vectors=vectors.take(used, 0), tuned=tuned[used])


def window_starts(places: np.ndarray, lengths: np.ndarray, limit: int) -> np.ndarray:
    """Where the window for a token begins: it lies in the middle half, unless near an end."""
    stride = max(limit // 2, 1)
    return ((places - stride // 2) // stride * stride).clip(0, (lengths - limit).clip(0))


def token_ranges(
    located: Located, texts: np.ndarray, spans: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The tokens first:last that each span (n, 2) of the text with that number touches."""
    base = np.arange(len(located.bounds) - 1).repeat(np.diff(located.bounds)) * _APART
    first = (base + located.ends).searchsorted(texts * _APART + spans[:, 0], "right")
    return first, (base + located.starts).searchsorted(texts * _APART + spans[:, 1])


def different_texts(examples: Sequence[Example]) -> tuple[list[str], np.ndarray]:
    """The texts, and which of them each example has."""
    numbers: dict[str, int] = {}
    texts = [numbers.setdefault(example[0], len(numbers)) for example in examples]
    return list(numbers), np.array(texts, np.int64)


class AspectPassages(Passages):
    """Each aspect's text, or a window of it round the first mention. Aspects share passages."""

    def __init__(
        self, tokens: Tokens, texts: np.ndarray, examples: Sequence[Example], limit: int
    ) -> None:
        bounds = tokens.located.bounds
        self._mentions = bounds_of(np.array([len(example[1]) for example in examples], np.int64))
        counts = np.diff(self._mentions)
        edges = chain.from_iterable(chain.from_iterable(map(itemgetter(1), examples)))
        spans = np.fromiter(edges, np.int64).reshape(-1, 2)
        first, last = token_ranges(tokens.located, texts.repeat(counts), spans)
        begins, lengths = bounds[texts], np.diff(bounds)[texts]
        windows = window_starts(first[self._mentions[:-1]] - begins, lengths, limit)
        _, heads, self.of_example = np.unique(
            texts * _APART + windows, return_index=True, return_inverse=True
        )
        super().__init__(tokens, (begins + windows)[heads], lengths[heads].clip(max=limit))

        ranges = np.stack([first, last], 1) - self.first[self.of_example].repeat(counts)[:, None]
        # An aspect that the text options left no token of takes its neighbour's place.
        main = self._mentions[:-1]
        ranges[main, 0] = ranges[main, 0].clip(0, (self.lengths[self.of_example] - 1).clip(0))
        ranges[main, 1] = np.maximum(ranges[main, 1], ranges[main, 0] + 1)
        # Another mention may have no token in the window. The first then stands in for it.
        limits = np.maximum(self.lengths[self.of_example], 1).repeat(counts)
        ranges = ranges.clip(0, limits[:, None])
        empty = ranges[:, :1] == ranges[:, 1:]
        self._ranges = np.where(empty, ranges[main].repeat(counts, 0), ranges)
        sizes = np.bincount(self.of_example)
        self._examples = Ragged(np.argsort(self.of_example, kind="stable"), bounds_of(sizes))

    def examples(self, rows: np.ndarray) -> np.ndarray:
        """The examples in these passages."""
        order, bounds = self._examples
        return order[ranges_of(bounds[rows], bounds[rows + 1] - bounds[rows])]

    def batches(self, rows: np.ndarray, size: int) -> Iterator[tuple[np.ndarray, Batch]]:
        """These passages' examples and their batch, at most `size` of them at a time."""
        examples = self.examples(rows)
        for start in range(0, len(examples), size):
            yield (some := examples[start : start + size]), self.aspect_batch(some)

    def offsets(self, examples: np.ndarray) -> list[list[Span]]:
        """Of the tokens in each example's passage."""
        _, starts, ends, _ = self.tokens.located
        rows = self.of_example[examples]
        stretches = map(slice, self.first[rows], self.first[rows] + self.lengths[rows], strict=True)
        return [[*zip(starts[s].tolist(), ends[s].tolist(), strict=True)] for s in stretches]

    def aspect_batch(self, examples: np.ndarray) -> Batch:
        rows, passage = np.unique(self.of_example[examples], return_inverse=True)
        batch = self.batch(rows)
        steps, starts = np.arange(batch.words.shape[1]), self._mentions[examples]
        counts = self._mentions[examples + 1] - starts

        def offsets(mentions: np.ndarray) -> np.ndarray:
            first, last = self._ranges[mentions].T[..., None]
            return steps - np.minimum(np.maximum(steps, first), last - 1)

        offset = offsets(starts)  # (B, T)
        if len(several := np.flatnonzero(counts > 1)):
            # The nearest mention counts, and of two as near, the earlier.
            each = offsets(ranges_of(starts[several], counts[several]))
            key = np.minimum.reduceat(2 * abs(each) + (each < 0), bounds_of(counts[several])[:-1])
            offset[several] = np.where(key % 2, -(key // 2), key // 2)
        return batch._replace(passage=passage, offset=offset)


class TextPassages(Passages):
    """Windows that cover every text. Each token belongs to the one in which it is most central."""

    def __init__(self, tokens: Tokens, limit: int) -> None:
        bounds = tokens.located.bounds
        texts = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
        begins, lengths = bounds[texts], np.diff(bounds)[texts]
        first = begins + window_starts(np.arange(len(texts)) - begins, lengths, limit)
        _, heads, self.of_token = np.unique(first, return_index=True, return_inverse=True)
        super().__init__(tokens, first[heads], lengths[heads].clip(max=limit))
        self.texts = texts[heads]


def ranges_of(first: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`counts` numbers from each of `first` on, one run after another."""
    return np.arange(counts.sum()) + (first - bounds_of(counts)[:-1]).repeat(counts)
