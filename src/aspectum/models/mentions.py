"""From raw reviews to the opinions in them, each judged within its sentence."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from aspectum.errors import AspectumError
from aspectum.models.results import Mention
from aspectum.records import Example, Opinion, Span
from aspectum.text.sentences import PlainText
from aspectum.text.topics import Topics, term_key

if TYPE_CHECKING:
    from aspectum.models.base import Model

_UNNAMED = "(nothing named)"


class Placed(NamedTuple):
    review: int
    sentence: str  # without markup
    found: Opinion  # with offsets into that
    aspect: Span | None  # these two in the original review
    opinion: Span | None
    topic: str  # the user's name for it, or else what its spellings share
    confidence: float | None  # an extractor's, in the whole of it

    def mention(self, review: str, labels: list[str], probabilities: list[float]) -> Mention:
        def words(span: Span | None) -> Any:
            return (review[slice(*span)], *span) if span else (None, None, None)

        best, by_label = max(probabilities), dict(zip(labels, probabilities, strict=True))
        verdict = labels[probabilities.index(best)], self.confidence or best, by_label
        parts: Any = (*words(self.aspect), self.topic, *verdict, self.sentence)
        parts += (*words(self.opinion), self.found.category)
        return Mention(*parts)


def find_mentions(
    model: "Model", reviews: Sequence[str], topics: Topics | None
) -> tuple[list[Placed], np.ndarray, int]:
    """The mentions in order, their labels' probabilities, and the number of sentences."""
    plain = [PlainText(review) for review in reviews]
    places = [(i, *span) for i, text in enumerate(plain) for span in text.sentences()]
    sentences = [plain[i].text[start:end] for i, start, end in places]
    placed: list[Placed] = []

    def add(index: int, found: Opinion, topic: str, confidence: float | None = None) -> None:
        (review, at, _), inside = places[index], (next(iter(found.aspect), None), found.opinion)
        aspect, opinion = (s and plain[review].original(at + s[0], at + s[1]) for s in inside)
        placed.append(Placed(review, sentences[index], found, aspect, opinion, topic, confidence))

    if topics is None and (extract := getattr(model, "extract", None)):
        rows = []
        for index, own in enumerate(extract(sentences)):
            for found, confidence, shares in own:
                add(index, found, _topic(found, sentences[index]), confidence)
                rows.append(shares)
        return placed, np.array(rows).reshape(-1, len(model.labels)), len(sentences)

    check_topics(model, topics)
    for index, spans in enumerate([] if topics else model.find_terms(sentences)):
        for span in spans:
            add(index, Opinion(None, (span,)), term_key(sentences[index][slice(*span)]))
    for index, sentence in enumerate(sentences):
        for span, topic in topics.find(sentence) if topics else ():
            add(index, Opinion(None, (span,)), topic)
    examples = [Example(each.sentence, each.found.aspect) for each in placed]
    probabilities = model.predict_proba(examples) if examples else np.empty((0, len(model.labels)))
    return placed, probabilities, len(sentences)


def check_topics(model: "Model", topics: Topics | None) -> None:
    if topics and model.task.name in ("review", "categories"):
        raise AspectumError("Topics of your own (--aspects) need a model that judges aspects.")


def _topic(found: Opinion, sentence: str) -> str:
    """Its aspect; for an implicit one its category, or else what is said."""
    if found.aspect or (found.opinion and not found.category):
        return term_key(
            sentence[slice(*(found.aspect[0] if found.aspect else found.opinion or ()))]
        )
    return found.category or _UNNAMED
