"""Triplets of aspect, opinion and polarity; and quads, which add a category."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

from aspectum.data.opinions import category_key
from aspectum.evaluation.matching import Items, matches_of
from aspectum.evaluation.metrics import ClassScores
from aspectum.records import NOWHERE, Document, Example, Opinion, Span, examples_of
from aspectum.tasks.finding import Finding
from aspectum.tasks.polarity import Polarity

_UNMARKED = ""
_KINDS = ("explicit", "implicit opinion", "implicit aspect", "both implicit")


class Item(NamedTuple):
    aspect: Span | str | None
    opinion: Span | str | None
    polarity: str
    category: str | None

    @property
    def kind(self) -> str:
        return _KINDS[2 * (self.aspect is None) + (self.opinion is None)]


def _if_kind(kind: str, item: Item) -> Item | None:
    return item if item.kind == kind else None


class Triplets(Finding, Polarity):
    name, parts = "triplets", frozenset({"aspect", "opinion"})

    @property
    def least_parts(self) -> frozenset[str]:
        return self.parts if "category" in self.parts else frozenset({"aspect"})

    def examples(self, documents: Sequence[Document]) -> list[Example]:
        """The explicit aspects, which the model can also judge when they are given."""
        return [each for each in examples_of(documents) if each.spans not in ((), (NOWHERE,))]

    def item(self, opinion: Opinion, document: Document) -> Hashable | None:
        """Spans are compared by their offsets, or by their words where a file gives only those."""

        def place(span: Span | None) -> Span | str | None:
            if span is None or span == NOWHERE or "offsets" in document.annotates:
                return span
            return document.text[slice(*span)].lower()

        if opinion.polarity is None:
            return None
        category = category_key(opinion.category or "") if "category" in self.parts else None
        aspect = place(next(iter(opinion.aspect), None))
        if "opinion" not in document.annotates:  # the file has terms and polarities alone
            return None if aspect is None else Item(aspect, _UNMARKED, opinion.polarity, category)
        return Item(aspect, place(opinion.opinion), opinion.polarity, category)

    def breakdown(self, found: Items, true: Items) -> tuple[dict[str, ClassScores], ...]:
        subsets = {kind: matches_of(found, true, partial(_if_kind, kind)) for kind in _KINDS}
        parts = {
            "aspect": matches_of(found, true, lambda item: item.aspect),
            "opinion": matches_of(found, true, lambda item: item.opinion or None),
            "aspect and polarity": matches_of(
                found, true, lambda i: i.aspect and (i.aspect, i.polarity)
            ),
        }
        if "category" in self.parts:
            parts["triplet"] = matches_of(found, true, lambda item: item[:3])
        if not parts["opinion"].support:
            del parts["opinion"]
        return {kind: each for kind, each in subsets.items() if each.support}, parts


class Quads(Triplets):
    name, parts = "quads", frozenset({"aspect", "opinion", "category"})
