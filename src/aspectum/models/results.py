"""What the Python API returns."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from aspectum.records import Example, Span


@dataclass(slots=True)
class Prediction:
    aspect: str | None  # as the text spells it; None for a whole review
    label: str  # empty if there is an `error`
    confidence: float
    probabilities: dict[str, float]
    spans: tuple[Span, ...]
    error: str | None = None  # why the text was not judged

    @classmethod
    def of(cls, example: Example, labels: list[str], probabilities: list[float]) -> Self:
        confidence = max(probabilities)
        label = labels[probabilities.index(confidence)]
        by_label = dict(zip(labels, probabilities, strict=True))
        return cls(example.aspect or None, label, confidence, by_label, example.spans)

    @classmethod
    def refused(cls, example: Example, labels: list[str], reason: str) -> Self:
        unknown = dict.fromkeys(labels, np.nan)
        return cls(example.aspect or None, "", np.nan, unknown, example.spans, reason)


@dataclass(slots=True)
class Mention:
    """An opinion that was found in a review. review[start:end] is `aspect`."""

    aspect: str | None  # this and its offsets are None if it is implicit
    start: int | None
    end: int | None
    topic: str  # shared by the spellings of one term
    label: str
    confidence: float
    probabilities: dict[str, float]
    sentence: str  # without markup
    opinion: str | None = None  # these from an extractor, and None if implicit
    opinion_start: int | None = None
    opinion_end: int | None = None
    category: str | None = None


@dataclass
class WordViews:
    """What a model has to show about words, for a run's pictures. Any of it may be empty."""

    typical: dict[str, dict[str, float]] = field(default_factory=dict)  # label -> word -> score
    strongest: dict[str, dict[str, float]] = field(default_factory=dict)  # label -> word -> weight
    vectors: dict[str, np.ndarray] = field(default_factory=dict)
