"""Triplets from a file that marks aspects alone: a trained model supplies the opinions' words."""

from collections.abc import Sequence

from aspectum.records import NOWHERE, Document, Opinion, Span
from aspectum.tasks.finding import Found

FLOOR = 0.02  # the confidence from which the model's guess is better than none
_NEAR = 40  # characters between an aspect and words that the model gave to another


def completed(document: Document, found: Sequence[Found], threshold: float) -> Document:
    """An aspect that nothing is found about has an implicit opinion.

    What the model is sure of, and no aspect takes, stays an opinion with an implicit aspect.
    """
    said = [(f.opinion, f.opinion.opinion, f.confidence) for f in found if f.opinion.opinion]
    given = [each for each in document.opinions if each.aspect not in ((), (NOWHERE,))]
    opinions = []
    for each in given:
        aspect = each.aspect[0]
        apart = [(o, words, sure) for o, words, sure in said if _gap(aspect, words) >= 0]
        linked = [
            (sure, words) for o, words, sure in apart if o.aspect and _gap(aspect, o.aspect[0]) < 0
        ]
        near = [
            (-_gap(aspect, words), words)
            for o, words, sure in apart
            if sure > threshold and o.polarity == each.polarity and _gap(aspect, words) <= _NEAR
        ]
        chosen: list[Span | None] = [words for sure, words in linked if sure > threshold]
        best = max(linked or near, default=(0, None))[1]
        opinions += [each._replace(opinion=words, category=None) for words in chosen or [best]]
    taken = [span for each in opinions for span in (each.aspect[0], each.opinion) if span]
    opinions += [
        Opinion(o.polarity, (), words)
        for o, words, sure in said
        if sure > threshold and all(_gap(words, span) >= 0 for span in taken)
    ]
    annotates = document.annotates | {"opinion"}
    return document._replace(opinions=tuple(dict.fromkeys(opinions)), annotates=annotates)


def _gap(first: Span, second: Span) -> int:
    """Below 0 if they overlap."""
    return max(first[0] - second[1], second[0] - first[1])
