"""Changing documents' texts so that their opinions stay on the same words."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

from aspectum.records import NOWHERE, Document, Opinion, Span


def moved(opinion: Opinion, move: Callable[[int], int]) -> Opinion:
    def span(own: Span) -> Span:
        return own if own == NOWHERE else (move(own[0]), move(own[1]))

    words = opinion.opinion and span(opinion.opinion)
    return opinion._replace(aspect=tuple(map(span, opinion.aspect)), opinion=words)


def rewritten(
    document: Document, pattern: re.Pattern[str], replace: Callable[[str], str]
) -> Document:
    """Each match is replaced. No match should reach across the edge of a span."""
    ends, shifts = [0], [0]

    def note(match: re.Match[str]) -> str:
        new = replace(match[0])
        ends.append(match.end())
        shifts.append(shifts[-1] + len(new) - len(match[0]))
        return new

    text = pattern.sub(note, document.text)
    opinions = (
        moved(each, lambda at: at + shifts[bisect_right(ends, at) - 1])
        for each in document.opinions
    )
    return document._replace(text=text, opinions=tuple(opinions))


def joined(documents: Sequence[Document]) -> Document:
    """One text, with a space between the parts."""
    starts = accumulate((len(each.text) + 1 for each in documents), initial=0)
    opinions = (
        moved(opinion, start.__add__)
        for document, start in zip(documents, starts, strict=False)
        for opinion in document.opinions
    )
    text = " ".join(each.text for each in documents)
    return documents[0]._replace(text=text, opinions=tuple(opinions))
