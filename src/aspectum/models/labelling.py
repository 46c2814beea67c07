"""A model's own answers, as documents that training can learn from."""

from collections.abc import Sequence

from aspectum.models.base import Model
from aspectum.models.extractors import OpinionModel
from aspectum.models.mentions import find_mentions
from aspectum.records import Document, Example, Opinion
from aspectum.text.topics import Topics


def judged(model: Model, examples: Sequence[Example]) -> list[Document]:
    """For given aspects or categories, or for whole reviews."""
    best = model.predict_proba(examples).argmax(axis=1) if examples else []
    return [
        Document(e.text, (Opinion(model.labels[i], e.spans, None, None if e.spans else e.aspect),))
        for e, i in zip(examples, best, strict=True)
    ]


def annotated(model: Model, texts: Sequence[str], topics: Topics | None = None) -> list[Document]:
    """With all the opinions that the model finds, or with its verdicts on the topics' words."""
    if isinstance(model, OpinionModel) and not topics:
        return model.own_labels(texts)
    opinions: list[list[Opinion]] = [[] for _ in texts]
    found, probabilities, _ = find_mentions(model, texts, topics)
    for each, index in zip(found, probabilities.argmax(axis=1), strict=True):
        assert each.aspect
        opinions[each.review].append(Opinion(model.labels[index], (each.aspect,)))
    return [Document(text, tuple(own)) for text, own in zip(texts, opinions, strict=True)]
