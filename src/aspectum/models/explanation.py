"""Each hop's attention, laid over the original text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aspectum.models.results import Prediction
from aspectum.records import Span


@dataclass(slots=True)
class Explanation:
    text: str
    prediction: Prediction
    offsets: list[Span]  # of each word that the hops could attend to: all but the aspect
    attention: np.ndarray  # (hops, words); each hop's weights sum to 1

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.offsets]

    def html(self) -> str:
        """A self-contained page."""
        return explanation_page([self])


class Piece(NamedTuple):
    text: str
    weight: float = 0.0
    shade: float = 0.0  # the weight as a share of the explanation's largest
    is_aspect: bool = False


def hop_pieces(explanation: Explanation) -> Iterator[list[Piece]]:
    """For each hop, the whole text cut into words and what lies between them."""
    text, aspect_spans = explanation.text, explanation.prediction.spans
    hops: list[dict[Span, float]] = []
    for weights in explanation.attention.tolist():
        by_span: dict[Span, float] = defaultdict(float)
        hops.append(by_span)
        for span, weight in zip(explanation.offsets, weights, strict=True):
            by_span[span] += weight  # a number that is spelled out is several words in one place
    largest = max((weight for hop in hops for weight in hop.values()), default=1.0)
    for hop in hops:
        pieces, position = [], 0
        for start, end in sorted([*hop, *aspect_spans]):
            weight = hop.get((start, end), 0.0)
            word = Piece(text[start:end], weight, weight / largest, (start, end) not in hop)
            pieces += [Piece(text[position:start]), word]
            position = end
        yield [*pieces, Piece(text[position:])]


def explanation_page(explanations: Sequence[Explanation]) -> str:
    from aspectum.pages import render  # loads Jinja

    shown = [(each.prediction, list(hop_pieces(each))) for each in explanations]
    return render("explanations.html", explanations=shown)
