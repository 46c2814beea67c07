"""Opinions as pairs of numbered spans: an extractor's targets, and its decoding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from aspectum.arrays import softmax
from aspectum.data.opinions import category_key
from aspectum.data.spans import widened
from aspectum.networks.candidates import IMPLICIT, UNUSED, candidate_count
from aspectum.networks.passages import TextPassages, token_ranges
from aspectum.records import Document, Opinion, Span

_SECOND_CATEGORY = 0.45  # the probability from which a pair has another category too


class Pair(NamedTuple):
    """An opinion within a passage. -1 is an implicit span, or an unknown label or category."""

    aspect: int
    opinion: int
    label: int
    category: int


class PairCode(NamedTuple):
    longest: int
    labels: list[str]
    categories: list[str]  # empty for triplets

    def encode(
        self, passages: TextPassages, documents: Sequence[Document]
    ) -> tuple[list[list[Pair]], list[int]]:
        """Each passage's pairs, and the number of each document's opinions that no output gives."""
        places = _token_places(passages, documents)
        categories = {category_key(name): index for index, name in enumerate(self.categories)}
        pairs: list[list[Pair]] = [[] for _ in passages.texts]
        bounds, lost = passages.texts.searchsorted(np.arange(len(documents) + 1)), []
        for index, document in enumerate(documents):
            wanted = {
                o if self.categories else o._replace(category=None): 0 for o in document.opinions
            }
            for row in range(bounds[index], bounds[index + 1]):
                for opinion in wanted:
                    spans = [
                        self._number(places, index, span, passages, row) for span in _spans(opinion)
                    ]
                    label = self.labels.index(opinion.polarity) if opinion.polarity else -1
                    pair = Pair(
                        spans[0],
                        spans[1],
                        label,
                        categories.get(category_key(opinion.category or ""), -1),
                    )
                    if UNUSED not in spans and self._fits(pair, pairs[row], passages.lengths[row]):
                        pairs[row].append(pair)
                        known = pair.category >= 0 or not self.categories
                        wanted[opinion] |= known and self._owns(pair, passages, row)
            lost.append(sum(not kept for opinion, kept in wanted.items() if opinion.polarity))
        return pairs, lost

    def _number(
        self,
        places: dict[Any, Span],
        text: int,
        span: Span | None,
        passages: TextPassages,
        row: int,
    ) -> int:
        if span is None:
            return IMPLICIT
        first, last = places.get((text, span), (0, 0))
        start = first - int(passages.first[row])
        fits = 0 < last - first <= self.longest and 0 <= start <= passages.lengths[row] - (
            last - first
        )
        return start * self.longest + last - first - 1 if fits else UNUSED

    def _fits(self, pair: Pair, others: list[Pair], tokens: int) -> bool:
        """Beside the others: a pair has one label and two categories at most, and spans are few."""
        same = [each for each in others if each[:2] == pair[:2]]
        if len(same) > 1 or pair in same or any(each.label != pair.label for each in same):
            return False
        spans = [{each[role] for each in (pair, *others)} - {IMPLICIT} for role in (0, 1)]
        return not self._clashes(pair, spans) and max(map(len, spans)) <= candidate_count(tokens)

    def _clashes(self, pair: Pair, taken: Sequence[set[int]]) -> bool:
        """Whether its aspect or its opinion overlaps a different span that has the same role."""
        size = self.longest
        return any(
            a != b
            and min(a, b) >= 0
            and a // size <= sum(divmod(b, size))
            and b // size <= sum(divmod(a, size))
            for a, others in zip(pair[:2], taken, strict=True)
            for b in others
        )

    def _owns(self, pair: Pair, passages: TextPassages, row: int) -> bool:
        """Of a long text's windows, one answers for a pair: that in which it is most central."""
        span = pair.aspect if pair.opinion == IMPLICIT else pair.opinion
        return bool(passages.of_token[passages.first[row] + max(span, 0) // self.longest] == row)

    def decode(
        self, outputs: Sequence[np.ndarray], floor: float
    ) -> Iterator[tuple[int, Pair, float, np.ndarray]]:
        """The pairs above the floor, each with its row, its confidence and its labels' shares."""
        _, candidates, likelihood, links, categories = outputs[:5]
        # A link cannot pass the floor if "none" is far ahead, and that settles most of them.
        rows, a, o = np.nonzero(links[..., 1:].max(3) - links[..., 0] > np.log(floor))
        link, category = softmax(links[rows, a, o])[:, 1:], softmax(categories[rows, a, o])
        sure = link.max(1) * np.exp((likelihood[rows, 0, a] + likelihood[rows, 1, o]) / 4)
        best = category == category.max(1, keepdims=True)
        which, kinds = np.nonzero(best | (category > _SECOND_CATEGORY))
        confidence = sure[which] * np.sqrt(category[which, kinds])
        spans = candidates[rows, 0, a][which], candidates[rows, 1, o][which]
        kinds = kinds if self.categories else kinds - 1
        columns = np.stack([rows[which], *spans, link.argmax(1)[which], kinds], 1).tolist()
        shares = link / link.sum(1, keepdims=True)
        taken = defaultdict[int, tuple[set[int], set[int]]](lambda: (set(), set()))
        for index in np.argsort(-confidence, kind="stable")[: (confidence > floor).sum()].tolist():
            row, pair = columns[index][0], Pair(*columns[index][1:])
            if not self._clashes(pair, taken[row]):
                taken[row][0].add(pair.aspect)
                taken[row][1].add(pair.opinion)
                yield row, pair, float(confidence[index]), shares[which[index]]

    def opinion(self, pair: Pair, passages: TextPassages, row: int, text: str) -> Opinion | None:
        """With offsets into its text. None if another window answers for it."""
        if not self._owns(pair, passages, row):
            return None
        located, spans = passages.tokens.located, list[Span | None]()
        for number in pair[:2]:
            first, extent = divmod(number, self.longest)
            first += passages.first[row]
            spans.append(
                None
                if number == IMPLICIT
                else widened(text, int(located.starts[first]), int(located.ends[first + extent]))
            )
        category = self.categories[pair.category] if self.categories else None
        return Opinion(self.labels[pair.label], (spans[0],) if spans[0] else (), spans[1], category)


def _spans(opinion: Opinion) -> tuple[Span | None, Span | None]:
    return next(iter(opinion.aspect), None), opinion.opinion


def _token_places(passages: TextPassages, documents: Sequence[Document]) -> dict[Any, Span]:
    """The tokens first:last of each (text, span) that decoding them would give back."""
    located = passages.tokens.located
    keys = [
        (i, s)
        for i, d in enumerate(documents)
        for o in d.opinions
        for s in _spans(o)
        if s and s[0] >= 0
    ]
    texts, spans = (
        np.array([i for i, _ in keys], np.int64),
        np.array([s for _, s in keys], np.int64),
    )
    ranges = zip(
        keys,
        *(each.tolist() for each in token_ranges(located, texts, spans.reshape(-1, 2))),
        strict=True,
    )
    return {
        (text, span): (first, last)
        for (text, span), first, last in ranges
        if last > first
        and widened(documents[text].text, int(located.starts[first]), int(located.ends[last - 1]))
        == span
    }
