"""What every network reads."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

Array = Any  # NumPy's while a batch is made; a network gets torch tensors

_NONE = np.empty(0, np.int64)
_LENGTH_JITTER = 0.3  # keeps a sentence's aspects from always sharing a batch


class Batch(NamedTuple):
    """S passages padded to T tokens, B aspects in them, and V different words."""

    words: Array  # (S, T) rows of `vectors`, or an encoder's token ids
    lengths: Array  # (S,)
    vectors: Array  # (V, dim) pretrained, or zeros; empty for an encoder
    tuned: Array  # (V,) each word's row among the vectors that are trained; 0 for none
    passage: Array  # (B,) in which each aspect stands
    offset: Array  # (B, T) of each token from the aspect: below 0 before it, 0 inside it
    # In training an extractor:
    convention: Array = _NONE  # (S,) of each passage's annotation; 0 is the one that is predicted
    true_spans: Array = _NONE  # (N, 3) passage, role and span: candidates, however unlikely
    # If the settings name a parser:
    parents: Array = _NONE  # (S, T) how many places after each token its head stands; 0 for a root


def training_rows(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """One epoch's batches, each of about one length, in random order."""
    order = np.argsort(np.log1p(lengths) + random.uniform(0, _LENGTH_JITTER, len(lengths)))
    starts = random.permutation(np.arange(0, len(order), size))
    return [order[start : start + size] for start in starts]


def scoring_rows(lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Batches that hold every row once, longest first, with about this many tokens each."""
    order = np.argsort(-lengths)
    while len(order):
        size = max(tokens // max(lengths[order[0]], 1), 1)
        yield order[:size]
        order = order[size:]
