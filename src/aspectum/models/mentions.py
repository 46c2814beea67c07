"""From raw reviews to the aspects in them, each judged within its sentence."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from aspectum.records import Example, Span
from aspectum.text.sentences import PlainText
from aspectum.text.topics import Topics, term_key


class Found(NamedTuple):
    review: int
    example: Example  # the sentence without markup, and the aspect's place in that
    span: Span  # in the original review
    topic: str  # the user's name for it, or else what the term's spellings share


def find_mentions(
    reviews: Sequence[str], finder: Topics | Callable[[Sequence[str]], list[list[Span]]]
) -> tuple[list[Found], int]:
    """The mentions in order, and the number of sentences."""
    plain = [PlainText(review) for review in reviews]
    places = [(i, *span) for i, text in enumerate(plain) for span in text.sentences()]
    sentences = [plain[i].text[start:end] for i, start, end in places]
    if isinstance(finder, Topics):
        terms = [finder.find(sentence) for sentence in sentences]
    else:
        terms = [
            [(span, term_key(sentence[span[0] : span[1]])) for span in spans]
            for sentence, spans in zip(sentences, finder(sentences), strict=True)
        ]
    found = [
        Found(i, Example(sentence, (span,)), plain[i].original(at + span[0], at + span[1]), topic)
        for (i, at, _), sentence, own in zip(places, sentences, terms, strict=True)
        for span, topic in own
    ]
    return found, len(sentences)
