"""Texts with all their aspect terms, as a tagger learns them and is scored on them."""

from collections.abc import Iterable
from typing import NamedTuple

from aspectum.example import Example, Span


class Marked(NamedTuple):
    text: str
    terms: dict[Span, str | None]  # each with its label, if it has a usable one


def marked_texts(examples: Iterable[Example]) -> list[Marked]:
    terms: dict[str, dict[Span, str | None]] = {}
    for text, spans, label in examples:
        own = terms.setdefault(text, {})
        own |= {span: own.get(span) or label for span in spans}
    return [Marked(*each) for each in terms.items()]
