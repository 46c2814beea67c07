"""Finding a text's aspect terms, and the polarity of each."""

from bisect import bisect
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from aspectum.data.spans import whole_words
from aspectum.evaluation.extraction import evaluate_extraction, terms_of
from aspectum.evaluation.harness import Evaluation
from aspectum.networks.batch import Batch
from aspectum.networks.passages import TextPassages, ranges_of, token_ranges
from aspectum.networks.vocabulary import Vocabulary
from aspectum.records import Document, Span
from aspectum.tasks.polarity import Polarity
from aspectum.text.located import Located
from aspectum.training.inputs import Inputs

if TYPE_CHECKING:
    from aspectum.models.base import Model

LONGEST = 12  # tokens in a term


class Terms(Polarity):
    """Accuracy is that on the true terms; precision, recall and F1 are those of finding them."""

    name = "terms"

    def evaluate(
        self,
        model: Model,
        documents: Sequence[Document],
        *,
        published: bool = False,
        is_dev: bool = False,
    ) -> Evaluation:
        result = super().evaluate(model, documents, published=published, is_dev=is_dev)
        found = evaluate_extraction(model, documents, published=published, is_dev=is_dev)
        scores, terms = result.scores, found.terms
        scores.precision, scores.recall, scores.f1 = terms.precision, terms.recall, terms.f1
        return result._replace(extraction=found)


class TermInputs(Inputs):
    """A row is a passage. A token's target is the length of the term that starts with it, or 0."""

    def __init__(self, vocabulary: Vocabulary, documents: Sequence[Document]) -> None:
        tokens = vocabulary.tokenise([each.text for each in documents])
        self.passages = TextPassages(tokens, vocabulary.limit)
        self.lengths, terms = self.passages.lengths, [terms_of(each) for each in documents]
        texts = np.arange(len(terms)).repeat([len(each) for each in terms])
        spans = np.array([span for each in terms for span in each], np.int64)
        first, last = token_ranges(tokens.located, texts, spans.reshape(-1, 2))
        self.term_lengths = np.zeros(len(tokens.located.words), np.int64)
        usable = (last > first) & (last - first <= LONGEST)
        self.term_lengths[first[usable]] = (last - first)[usable]

    def batch(self, rows: np.ndarray) -> tuple[Batch, np.ndarray]:
        first, lengths = self.passages.first[rows], self.lengths[rows]
        tokens = ranges_of(first, lengths)
        room = (first + lengths).repeat(lengths) - tokens  # a window may end inside a term
        return self.passages.batch(rows), np.minimum(self.term_lengths[tokens], room)


def decode_terms(
    texts: Sequence[str], located: Located, probabilities: np.ndarray, threshold: float
) -> list[list[Span]]:
    """From (tokens, lengths from 1 on). Of spans that overlap, the likelier is kept."""
    first, extent = np.nonzero(probabilities > threshold)
    order = np.argsort(-probabilities[first, extent], kind="stable")
    owners = located.bounds.searchsorted(first, "right") - 1
    candidates = np.stack([owners, located.starts[first], located.ends[first + extent]], 1)
    found: list[list[Span]] = [[] for _ in texts]
    for owner, *span in candidates[order].tolist():
        start, end = whole_words(texts[owner], *span)  # an encoder's token may be part of a word
        own = found[owner]
        place = bisect(own, (start, end))
        free = all(end <= a or start >= b for a, b in own[max(place - 1, 0) : place + 1])
        if free and any(map(str.isalnum, texts[owner][start:end])):
            own.insert(place, (start, end))
    return found
