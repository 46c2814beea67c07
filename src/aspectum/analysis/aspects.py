"""What reviews say about each topic."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from aspectum.analysis.scan import Scan
from aspectum.analysis.shares import ENOUGH, Shares, shares_by
from aspectum.data.spans import whole_words
from aspectum.example import Example, Span
from aspectum.models.base import Model

SHOWN_TOPICS, SHOWN_GROUPS = 200, 12
_QUOTES = 3  # for each label
_QUOTE_CHARACTERS = (25, 220)  # the lengths that read best
_QUOTE_REACH = 250  # characters kept on each side of the aspect
_DECIDING_SHARE, _DECIDING_WORDS = 0.4, 3  # a marked word has this much of the strongest's weight


class Quote(NamedTuple):
    row: int
    label: str
    group: str
    pieces: list[tuple[str, str]]  # a stretch of the sentence, and "aspect", "deciding" or ""


@dataclass
class Topic:
    name: str
    shares: Shares
    spellings: list[str] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    groups: dict[str, Shares] = field(default_factory=dict)
    trend: dict[date, Shares] = field(default_factory=dict)


@dataclass
class AspectSummary:
    topics: list[Topic]  # the most discussed
    names: dict[str, str]  # of every topic, by its key
    mentions: int
    reviews_with_aspects: int
    overall: Shares  # of all topics together
    groups: list[str]  # with the most reviews

    def ranked(self, label: str, count: int = 5) -> list[Topic]:
        """Topics whose share of the label is above the usual, by the low end of its interval."""
        floor, usual = min(ENOUGH, self.topics[0].shares.total // 4 + 1), self.overall.of(label)
        opposite = {"positive": "negative", "negative": "positive"}[label]
        candidates = [
            each
            for each in self.topics
            if each.shares.total >= floor
            and each.shares.of(label) >= usual
            and each.shares.of(opposite) <= self.overall.of(opposite)
            and each.shares.of(label) > 0
        ]
        return sorted(candidates, key=lambda each: -each.shares.interval(label)[0])[:count]


def summarise_aspects(
    scan: Scan, reviews: pl.DataFrame, model: Model, own_names: list[str]
) -> AspectSummary:
    """`reviews` has each row's group and period. `own_names` are the user's topics, if any."""
    labels, chances = model.labels, [f"p{i}" for i in range(len(model.labels))]
    # A review counts once for a topic, however often it names it.
    verdicts = (
        scan.mentions.group_by("row", "topic")
        .agg(pl.col(chances).sum(), pl.len())
        .select("row", "topic", "len", prediction=pl.concat_list(chances).list.arg_max())
        .collect(engine="streaming")
        .join(reviews.select("row", "group", "period"), "row")
    )
    spellings: dict[str, list[str]] = defaultdict(list)
    spelling = pl.col("sentence").str.slice("from", pl.col("to") - pl.col("from"))
    counted = scan.mentions.group_by("topic", spelling.str.to_lowercase()).len()
    for key, each, _ in (
        counted.sort("len", "sentence", descending=[True, False]).collect(engine="streaming").rows()
    ):
        spellings[key].append(each)
    names = {key: key if own_names else own[0] for key, own in spellings.items()}

    largest = verdicts["topic"].value_counts().sort("count", "topic", descending=[True, False])
    shown = verdicts.filter(pl.col("topic").is_in(largest["topic"][:SHOWN_TOPICS].implode()))
    topics = {
        key: Topic(names[key], shares, spellings[key][:6])
        for (key,), shares in shares_by(shown, labels, "topic").items()
    }
    for (key, group), shares in shares_by(
        shown.filter(pl.col("group") != ""), labels, "topic", "group"
    ).items():
        if len(topics[key].groups) < SHOWN_GROUPS:
            topics[key].groups[group] = shares
    for (key, period), shares in sorted(
        shares_by(shown.drop_nulls("period"), labels, "topic", "period").items()
    ):
        if shares.total >= ENOUGH:
            topics[key].trend[period] = shares
    for key, quote in _quotes(scan, reviews, model, list(topics)):
        topics[key].quotes.append(quote)

    sizes = reviews.filter(pl.col("group") != "")["group"].value_counts()
    groups = sizes.sort("count", "group", descending=[True, False])["group"][
        :SHOWN_GROUPS
    ].to_list()
    in_groups = shown.filter(pl.col("group").is_in(groups))
    for (key, group), shares in shares_by(in_groups, labels, "topic", "group").items():
        topics[key].groups[group] = shares
    nothing = Shares(dict.fromkeys(labels, 0))
    unmentioned = [Topic(name, nothing) for name in own_names if name not in names]
    overall = shares_by(verdicts.with_columns(all=0), labels, "all").get((0,), nothing)
    mentions, with_aspects = int(verdicts["len"].sum()), verdicts["row"].n_unique()
    return AspectSummary(
        [*topics.values(), *unmentioned], names, mentions, with_aspects, overall, groups
    )


def _quotes(
    scan: Scan, reviews: pl.DataFrame, model: Model, keys: list[str]
) -> list[tuple[str, Quote]]:
    """For each topic and label, the different sentences that the model is surest of."""
    readable = pl.col("sentence").str.len_chars().is_between(*_QUOTE_CHARACTERS)

    def best(mentions: pl.DataFrame) -> pl.DataFrame:
        ordered = mentions.sort(readable, "confidence", -pl.col("row"), descending=True)
        different = ordered.unique(["topic", "sentence"], keep="first", maintain_order=True)
        return different.group_by("topic", "prediction", maintain_order=True).head(_QUOTES)

    chosen = None
    for path in scan.files("mentions"):  # block by block, so that memory stays bounded
        block = pl.read_ipc(path.read_bytes()).filter(pl.col("topic").is_in(keys))
        chosen = best(
            block if chosen is None else pl.concat([chosen, block.select(chosen.columns)])
        )
    assert chosen is not None
    rows = chosen.join(reviews.select("row", "group"), "row", maintain_order="left")
    examples = [Example(text, ((a, b),)) for text, a, b in rows["sentence", "from", "to"].rows()]
    deciding = _deciding_words(model, examples)
    return [
        (key, Quote(row, model.labels[label], group, _pieces(example, words)))
        for (key, row, label, group), example, words in zip(
            rows["topic", "row", "prediction", "group"].rows(), examples, deciding, strict=True
        )
    ]


def _deciding_words(model: Model, examples: list[Example]) -> list[list[Span]]:
    """Those that the hops attended to most."""
    if not model.has_attention:
        return [[] for _ in examples]
    found = []
    for explanation in map(model.explain_example, examples):
        is_word = [any(map(str.isalpha, word)) for word in explanation.words]
        weights = explanation.attention.mean(axis=0) * is_word
        strongest = np.argsort(-weights)[:_DECIDING_WORDS]
        found.append(
            [
                whole_words(explanation.text, *explanation.offsets[index])
                for index in strongest
                if weights[index] > _DECIDING_SHARE * weights.max()
            ]
        )
    return found


def _pieces(example: Example, deciding: list[Span]) -> list[tuple[str, str]]:
    text, (aspect,), _ = example
    first, last = max(aspect[0] - _QUOTE_REACH, 0), min(aspect[1] + _QUOTE_REACH, len(text))
    apart = {
        s
        for s in deciding
        if first <= s[0] and s[1] <= last and (s[1] <= aspect[0] or s[0] >= aspect[1])
    }
    pieces, position = [("…" * (first > 0), "")], first
    for span in sorted({aspect, *apart}):
        start = max(span[0], position)
        pieces += [
            (text[position:start], ""),
            (text[start : span[1]], "aspect" if span == aspect else "deciding"),
        ]
        position = max(span[1], position)
    return [*pieces, (text[position:last] + "…" * (last < len(text)), "")]
