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
    at: int  # where that starts in the review without markup
    found: Opinion  # with offsets into that
    aspect: Span | None  # these two in the original review
    opinion: Span | None
    topic: str | None  # the user's name for it
    confidence: float | None  # an extractor's, in the whole of it

    def mention(self, review: str, labels: list[str], probabilities: list[float]) -> Mention:
        def words(span: Span | None) -> Any:
            return (review[slice(*span)], *span) if span else (None, None, None)

        best, by_label = max(probabilities), dict(zip(labels, probabilities, strict=True))
        verdict = labels[probabilities.index(best)], self.confidence or best, by_label
        parts: Any = (*words(self.aspect), self.topic or self._spelling(), *verdict, self.sentence)
        parts += (*words(self.opinion), self.found.category)
        return Mention(*parts)

    def _spelling(self) -> str:
        """What the aspect's spellings share. An implicit one has its category, or what is said."""
        _, aspect, opinion, category = self.found
        span = aspect[0] if aspect else None if category else opinion
        return term_key(self.sentence[slice(*span)]) if span else category or _UNNAMED


def find_mentions(
    model: Model, reviews: Sequence[str], topics: Topics | None
) -> tuple[list[Placed], np.ndarray, int]:
    """The mentions in order, their labels' probabilities, and the number of sentences."""
    plain = [PlainText(review) for review in reviews]
    places = [(i, *span) for i, text in enumerate(plain) for span in text.sentences()]
    sentences = [plain[i].text[start:end] for i, start, end in places]
    placed: list[Placed] = []

    def add(index: int, found: Opinion, topic: str | None, confidence: float | None = None) -> None:
        (review, at, _), inside = places[index], (next(iter(found.aspect), None), found.opinion)
        aspect, opinion = (s and plain[review].original(at + s[0], at + s[1]) for s in inside)
        placed.append(
            Placed(review, sentences[index], at, found, aspect, opinion, topic, confidence)
        )

    if topics is None and (extract := getattr(model, "extract", None)):
        rows = []
        for index, own in enumerate(extract(sentences)):
            for found, confidence, shares in own:
                add(index, found, None, confidence)
                rows.append(shares)
        return placed, np.array(rows).reshape(-1, len(model.labels)), len(sentences)

    check_topics(model, topics)
    for index, spans in enumerate([] if topics else model.find_terms(sentences)):
        for span in spans:
            add(index, Opinion(None, (span,)), None)
    for index, sentence in enumerate(sentences):
        for span, topic in topics.find(sentence) if topics else ():
            add(index, Opinion(None, (span,)), topic)
    examples = [Example(each.sentence, each.found.aspect) for each in placed]
    probabilities = model.predict_proba(examples) if examples else np.empty((0, len(model.labels)))
    return placed, probabilities, len(sentences)


def check_topics(model: Model, topics: Topics | None) -> None:
    if topics and model.task.name in ("review", "categories"):
        raise AspectumError("Topics of your own (--aspects) need a model that judges aspects.")
