"""Sentences that show what reviews say about a topic."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from aspectum.analysis.scan import Scan
from aspectum.data.spans import whole_words
from aspectum.models.base import Model
from aspectum.records import Example, Span

_QUOTES = 3  # for each label
_QUOTE_CHARACTERS = (25, 220)  # the lengths that read best
_QUOTE_REACH = 250  # characters kept on each side of the aspect
_DECIDING_SHARE, _DECIDING_WORDS = 0.4, 3  # a marked word has this much of the strongest's weight
_TELLING = re.compile(  # a word, but none of those that an analyst learns nothing from
    r"(?i)(?!(?:an?|the|is|are|was|were|be|it|i|we|this|that|of|to|in|for|and|has|have)$)[^\W\d]"
)


class Quote(NamedTuple):
    row: int
    label: str
    group: str
    pieces: list[tuple[str, str]]  # a stretch of the sentence, and "aspect", "deciding" or ""


def choose_quotes(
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
    if rows["said_from"].count():
        deciding = [[said] * (said[0] is not None) for said in rows["said_from", "said_to"].rows()]
    else:
        deciding = _deciding_words(model, examples)
    return [
        (key, Quote(row, model.labels[label], group, _pieces(example, words)))
        for (key, row, label, group), example, words in zip(
            rows["topic", "row", "prediction", "group"].rows(), examples, deciding, strict=True
        )
    ]


def _deciding_words(model: Model, examples: list[Example]) -> list[list[Span]]:
    """Those that the hops attended to most."""
    if not model.has_attention or any(a == b for _, ((a, b),), _ in examples):
        return [[] for _ in examples]
    found = []
    for explanation in model.explain_examples(examples):
        is_word = [bool(_TELLING.match(word.strip())) for word in explanation.words]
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
