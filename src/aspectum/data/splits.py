"""Stratified splits that keep the aspects of a sentence together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from aspectum.errors import AspectumError
from aspectum.records import Document, Example, text_key


def text_numbers(texts: Iterable[str]) -> np.ndarray:
    """One number a text, shared by those that are the same."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(text_key(text), len(numbers)) for text in texts], np.int64)


def _dealing_order(examples: Sequence[Example], seed: int) -> np.ndarray:
    """Each example's place in a shuffle of the sentences, sorted by the labels they hold.

    Any evenly spaced choice of places then has the labels in the proportions of the whole.
    """
    sentences = text_numbers(example.text for example in examples)
    labels = defaultdict(list)
    for sentence, example in zip(sentences.tolist(), examples, strict=True):
        labels[sentence].append(str(example.label))
    # RandomState, because NumPy promises that its stream never changes.
    shuffled = np.random.RandomState(seed).permutation(len(labels)).tolist()
    order = sorted(shuffled, key=lambda sentence: sorted(labels[sentence]))
    return np.argsort(order)[sentences]


def held_out(examples: Sequence[Example], share: float, seed: int) -> np.ndarray:
    """A mask for about `share` of the sentences."""
    places = _dealing_order(examples, seed)
    count = int(places.max()) + 1
    if count < 2:
        raise AspectumError("There are too few different texts to set some aside for evaluation.")
    wanted = min(max(round(share * count), 1), count - 1)
    return np.isin(places, ((np.arange(wanted) + 0.5) * count / wanted).astype(np.int64))


def hold_out(
    examples: Sequence[Example], share: float, seed: int
) -> tuple[list[Example], list[Example]]:
    """The other examples, then those of `held_out`."""
    held = held_out(examples, share, seed)
    return list(compress(examples, ~held)), list(compress(examples, held))


def stand_ins(documents: Sequence[Document]) -> list[Example]:
    """An example for each document, so that whole documents can be dealt out by their labels."""
    labels = (sorted({str(each.polarity) for each in d.opinions}) for d in documents)
    return [Example(d.text, (), " ".join(own)) for d, own in zip(documents, labels, strict=True)]


def hold_out_documents(
    documents: Sequence[Document], share: float, seed: int
) -> tuple[list[Document], list[Document]]:
    held = held_out(stand_ins(documents), share, seed)
    return list(compress(documents, ~held)), list(compress(documents, held))


def fold_numbers(examples: Sequence[Example], folds: int, seed: int) -> np.ndarray:
    """The cross-validation fold of each example."""
    places = _dealing_order(examples, seed)
    if places.max() + 1 < folds:
        raise AspectumError(f"{folds} folds need as many texts; there are {places.max() + 1}.")
    return places % folds
