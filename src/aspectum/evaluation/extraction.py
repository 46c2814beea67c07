"""Scores for finding aspect terms, alone and together with their polarity."""

from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING

import msgspec

from aspectum.evaluation.metrics import ClassScores, match_scores
from aspectum.evaluation.overlap import Overlap, rows_to_score
from aspectum.records import Document, Example, Span, merged

if TYPE_CHECKING:
    from aspectum.models.base import Model


class Extraction(msgspec.Struct):
    texts: int
    terms: ClassScores  # a term is right if both its offsets are
    pairs: ClassScores  # and its label too; a true term without a usable label counts neither way
    seen: Overlap | None = None  # in texts


def terms_of(document: Document) -> dict[Span, str | None]:
    """Each with its label, if it has a usable one."""
    terms: dict[Span, str | None] = {}
    for opinion in document.opinions:
        terms |= {span: terms.get(span) or opinion.polarity for span in opinion.aspect}
    return terms


def evaluate_extraction(
    model: Model, documents: Sequence[Document], *, published: bool = False, is_dev: bool = False
) -> Extraction:
    documents = merged(documents)
    seen = model.seen.among((each.text for each in documents), dev=not is_dev)
    kept, overlap = rows_to_score(seen, complete=model.seen.complete, published=published)
    marked = [(each.text, terms_of(each)) for each in compress(documents, kept)]
    found = model.find_terms([text for text, _ in marked])
    hits = [
        Example(text, (span,), terms[span])
        for (text, terms), spans in zip(marked, found, strict=True)
        for span in spans
        if span in terms
    ]
    judged = [each for each in hits if each.label]
    chosen = model.predict_proba(judged).argmax(axis=1) if judged else []
    right = sum(model.labels[i] == each.label for i, each in zip(chosen, judged, strict=True))
    labels = [label for _, terms in marked for label in terms.values()]
    predicted = sum(map(len, found))
    return Extraction(
        len(marked),
        match_scores(len(hits), predicted, len(labels)),
        match_scores(right, predicted - len(hits) + len(judged), sum(map(bool, labels))),
        overlap,
    )
