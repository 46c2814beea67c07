"""Texts cut to a length that a network can read, and padded batches of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from aspectum.example import Example, Span
from aspectum.models.neural.either import Array
from aspectum.text.encoding import Ragged, bounds_of, renumber
from aspectum.text.located import Located

_APART = 1 << 32  # more than any text's length, so that offsets of all texts sort as one list


class Tokens(NamedTuple):
    located: Located
    vectors: np.ndarray | None = None  # (words, dim), unless the network holds them itself
    own: np.ndarray | None = None  # (words,) each word's row in the network's trained table


class Batch(NamedTuple):
    """S passages of up to T tokens, and B aspects in them."""

    words: Array  # (S, T)
    lengths: Array  # (S,)
    vectors: Array  # (different words, dim), which `words` then indexes; or empty
    own: Array  # (different words,)
    passage: Array  # (B,) where each aspect stands
    offset: Array  # (B, T) of each token from the aspect: below 0 before it, 0 inside it


class Passages:
    """Stretches of tokens. Passage p is the `lengths[p]` tokens from `first[p]` on."""

    def __init__(self, tokens: Tokens, first: np.ndarray, lengths: np.ndarray) -> None:
        self.tokens, self.first, self.lengths = tokens, first, lengths

    def batch(self, rows: np.ndarray) -> Batch:
        lengths = self.lengths[rows]
        steps = np.arange(max(lengths.max(), 1))
        filled = steps < lengths[:, None]
        words = np.zeros(filled.shape, np.int64)
        words[filled] = self.tokens.located.words[(self.first[rows, None] + steps)[filled]]
        _, vectors, own = self.tokens
        none = np.empty(0, np.int64)
        if vectors is None or own is None:
            return Batch(words, lengths.clip(1), none, none, none, none)
        used, (words,) = renumber(words)
        return Batch(words, lengths.clip(1), vectors[used], own[used], none, none)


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
        spans = np.array([span for example in examples for span in example[1]], np.int64)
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
        self._ranges = ranges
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
        stretches = map(slice, self.first[rows], self.first[rows] + self.lengths[rows])
        return [[*zip(starts[s].tolist(), ends[s].tolist(), strict=True)] for s in stretches]

    def aspect_batch(self, examples: np.ndarray) -> Batch:
        rows, passage = np.unique(self.of_example[examples], return_inverse=True)
        batch = self.batch(rows)
        steps = np.arange(batch.words.shape[1])
        counts = self._mentions[examples + 1] - self._mentions[examples]
        first, last = self._ranges[ranges_of(self._mentions[examples], counts)].T[..., None]
        inside = np.logical_or.reduceat((steps >= first) & (steps < last), bounds_of(counts)[:-1])
        inside &= steps < batch.lengths[passage, None]  # (B, T)
        after = steps - np.maximum.accumulate(np.where(inside, steps, -_APART), 1)
        before = np.minimum.accumulate(np.where(inside, steps, _APART)[:, ::-1], 1)[:, ::-1] - steps
        return batch._replace(passage=passage, offset=np.where(after <= before, after, -before))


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
