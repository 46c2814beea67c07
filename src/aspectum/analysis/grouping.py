"""From opinions to topics: by the thing that is judged, or else by what is said.

"the lid leaks" is about the lid. "it leaks" and "this bottle leaks" are about leaking, because
they name only the product. "love it" names no cause, and has no topic.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import polars as pl

from aspectum.analysis.synonyms import merged_topics
from aspectum.analysis.words import naming_words, telling_words

Words = Mapping[str, str]  # by their keys, in order

# Writers point at the product ("this app") far more often than at its parts.
POINTED_AT = r"(?i)\b(?:this|these) (?:\w+ )?$"
_POINTED_SHARE = 0.15
_OWN_TOPIC = 5  # mentions from which a phrase may stand apart from its last word


def assign_topics(mentions: pl.DataFrame, complaint: int) -> pl.Series:
    """Each mention's topic, or null. `complaint` is the index of the worst label.

    The mentions have `aspect`, `opinion`, `category`, `prediction`, their product as `group`, and
    `pointed`: whether "this" or "these" stands before the aspect.
    """
    of_aspect, of_opinion = cache(naming_words), cache(telling_words)
    lowered = mentions.select(pl.col("aspect", "opinion").fill_null("").str.to_lowercase())
    named = [*map(of_aspect, lowered["aspect"])]
    said = [*map(of_opinion, lowered["opinion"])]
    complains = (mentions["prediction"] == complaint).to_list()

    if mentions["opinion"].count():  # or else the product's name is all there is to go by
        products = _product_names(named, mentions["pointed"])
        titles = [*map(of_opinion, mentions["group"])]
        named = [
            {} if own and (_head(own) in products or own.keys() <= title.keys()) else own
            for own, title in zip(named, titles, strict=True)
        ]
    things, causes = _Things(named), _Causes(named, said, complains)
    chosen = [
        things.choose(own) if own else causes.choose(words, negative) if words else None
        for own, words, negative in zip(named, said, complains, strict=True)
    ]
    names = _names(chosen, [not own for own in named], complains)
    topics = pl.Series([each and names[each[0]] for each in chosen], dtype=pl.String)
    unnamed = pl.when(mentions["aspect"].is_null()).then(mentions["category"])
    bare = None if mentions["opinion"].count() else lowered["aspect"].replace("", None)
    return pl.select(topic=pl.coalesce(unnamed, topics, bare)).to_series()


def _head(words: Words) -> str:
    return [*words][-1]


def _product_names(named: Iterable[Words], pointed: Iterable[bool]) -> set[str]:
    uses = Counter((_head(own), bool(yes)) for own, yes in zip(named, pointed, strict=True) if own)
    return {
        key
        for key, _ in uses
        if uses[key, True] >= _POINTED_SHARE * (uses[key, True] + uses[key, False] + 1)
    }


class _Things:
    """A phrase goes to its last word, unless it is a thing of its own, as "front desk" is."""

    def __init__(self, named: Iterable[Words]) -> None:
        self.counts = Counter(tuple(own)[-2:] for own in named)

    def choose(self, words: Words) -> tuple[str, str]:
        """A topic's key, and its spelling here."""
        keys = tuple(words)[-2:]
        if len(keys) == 2:
            both, first, last = self.counts[keys], self.counts[keys[:1]], self.counts[keys[1:]]
            if first > both and last < both / 4:  # "battery life" is about the battery
                keys = keys[:1]
            elif last and both < max(_OWN_TOPIC, last / 5):
                keys = keys[1:]
        return " ".join(keys), " ".join(words[key] for key in keys)


class _Causes:
    """Of an opinion's words, the one that most often says it all: "leaks" in "leaks at night"."""

    def __init__(
        self, named: Sequence[Words], said: Sequence[Words], complains: list[bool]
    ) -> None:
        self.alone, self.anywhere = Counter[tuple[str, bool]](), Counter[tuple[str, bool]]()
        for own, words, negative in zip(named, said, complains, strict=True):
            for part in (own, words):
                self.anywhere.update((key, negative) for key in part)
                if len(part) == 1:
                    self.alone[_head(part), negative] += 1

    def choose(self, words: Words, negative: bool) -> tuple[str, str]:
        key = max(words, key=lambda k: self.alone[k, negative] / (self.anywhere[k, negative] + 5))
        return key, words[key]


def _names(
    chosen: list[tuple[str, str] | None], describes: list[bool], complains: list[bool]
) -> dict[str, str]:
    """For each key, the commonest spelling in the topic that it belongs to."""
    spellings = defaultdict[str, Counter[str]](Counter)
    uses = Counter[tuple[str, bool]]()
    for each, described, negative in zip(chosen, describes, complains, strict=True):
        if each:
            spellings[each[0]][each[1]] += 1
            uses[each[0], negative] += described
    largest = sorted(spellings, key=lambda key: (-spellings[key].total(), key))
    words = {key: spellings[key].most_common(1)[0][0] for key in largest}
    leanings = {
        key: uses[key, True] / count
        for key in largest
        if (count := uses[key, True] + uses[key, False]) > spellings[key].total() / 2
    }
    joined = merged_topics(words, leanings)
    return {key: words[joined.get(key, key)] for key in largest}
