"""Padded batches of sentences of about the same length."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aspectum.models.neural.either import Array, take
from aspectum.text.encoding import UNKNOWN, Encoded, Ragged

_SCORING_SLOTS = 8192  # words a batch when scoring: small enough to stay in the processor's cache
_LENGTH_JITTER = 0.3  # keeps a sentence's aspects from always sharing a batch


class Batch(NamedTuple):
    """T context words and A aspect words for B examples. Batch last, so sums run over rows."""

    context: Array  # (T, B) rows of the vector table
    mask: Array  # (T, B) 1 for a word, 0 for padding
    distance: Array  # (T, B) from the aspect, in words
    length: Array  # (B,) of the sentence
    aspect: Array  # (A, B) rows of the vector table
    aspect_share: Array  # (A, B) 1 / the aspect's length, 0 for padding


def make_batch(encoded: Encoded, rows: np.ndarray) -> Batch:
    places, filled = _grid(encoded.context, rows)
    aspect_places, aspect_filled = _grid(encoded.aspect, rows)
    in_aspect = aspect_filled.astype(np.float32)
    return Batch(
        context=_padded(encoded.context.values, places, filled),
        mask=filled.astype(np.float32),
        distance=_padded(encoded.distance, places, filled),
        length=np.maximum(encoded.length[rows], 1).astype(np.float32),
        aspect=_padded(encoded.aspect.values, aspect_places, aspect_filled),
        aspect_share=in_aspect / np.maximum(in_aspect.sum(0), 1),
    )


def _grid(ragged: Ragged, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts, ends = ragged.bounds[rows], ragged.bounds[rows + 1]
    places = starts + np.arange(max((ends - starts).max(), 1))[:, None]
    return places, places < ends


def _padded(values: np.ndarray, places: np.ndarray, filled: np.ndarray) -> np.ndarray:
    if len(values) == 0:
        return np.full(places.shape, UNKNOWN, np.int32)
    return values.take(places, mode="clip") * filled


def training_rows(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """One epoch's batches, in random order."""
    order = np.argsort(np.log1p(lengths) + random.uniform(0, _LENGTH_JITTER, len(lengths)))
    starts = random.permutation(np.arange(0, len(order), size))
    return [order[start : start + size] for start in starts]


def scoring_rows(lengths: np.ndarray, slots: int = _SCORING_SLOTS) -> Iterator[np.ndarray]:
    """Batches that hold every example once, longest first, each of bounded size."""
    order = np.argsort(-lengths)
    while len(order):
        size = max(slots // max(lengths[order[0]], 1), 1)
        yield order[:size]
        order = order[size:]


def aspect_mean(table: Array, batch: Batch) -> Array:
    """The mean of each aspect's word vectors (B, d)."""
    return (take(table, batch.aspect) * batch.aspect_share[..., None]).sum(0)
