"""The page of an analysis: what its template shows, and the data that its script reads."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import msgspec
import polars as pl

from aspectum.analysis.changes import FALSE_DISCOVERIES
from aspectum.analysis.findings import Findings
from aspectum.analysis.scan import OFFSETS
from aspectum.analysis.shares import ENOUGH
from aspectum.analysis.summary import commonest_phrases, leanings
from aspectum.data.labels import label_values, ordered_values
from aspectum.pages import render

NO_CAUSE = "(no cause named)"
_MOST_BYTES = 14_500_000
_FRAME_BYTES = 300_000  # for all but the data
_SCRIPTS = ("analysis_counts.js", "analysis_parts.js", "analysis.js")
_SCALE = ("#d1492e", "#e59a84", "#a3aab6", "#8db8dc", "#2f7ac0")  # from bad to good
_OTHERS = ("#2f7ac0", "#e08a1e", "#3b9560", "#d1492e", "#8467b5", "#8a93a1")
_QUOTE_REACH = 160  # characters kept on each side of the marked words


def page(findings: Findings, most_bytes: int = _MOST_BYTES) -> str:
    script = "".join((files("aspectum.pages") / name).read_text("utf-8") for name in _SCRIPTS)
    data, scale, order = _Data(findings, most_bytes - _FRAME_BYTES), findings.scale, findings.order
    ends = [(scale.low, order[-1]), (scale.high, order[0])] if scale and data.ordered else []
    causeless = findings.verdicts.filter(pl.col("topic").is_null())["verdict"]
    reviews, form = findings.reviews, findings.period_format or "%Y"
    return render(
        "analysis.html",
        findings=findings,
        data=data,
        worst=findings.labels[order[0]],
        best=findings.labels[order[-1]],
        no_cause=NO_CAUSE,
        causeless={findings.labels[index]: (causeless == index).sum() for index in order},
        leanings=leanings(findings.verdicts, reviews, ends),
        changes=findings.changes.with_columns(pl.col("since").dt.strftime(form)).to_dicts(),
        repeated=len(reviews) - reviews["text"].n_unique(),
        pieces=_pieces,
        enough=ENOUGH,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _pieces(quote: dict[str, Any]) -> list[tuple[str, str]]:
    """A mention's sentence in stretches, each with "aspect", "opinion" or ""."""
    spans = {part: (quote[f"{part}_from"], quote[f"{part}_to"]) for part in ("aspect", "opinion")}
    spans = {part: span for part, span in spans.items() if span[0] is not None}
    inner = sorted(edge for span in spans.values() for edge in span) or [quote["at"]]
    first = max(quote["at"], inner[0] - _QUOTE_REACH)
    last = min(quote["until"], inner[-1] + _QUOTE_REACH)
    pieces = [
        (quote["text"][a:b], next((p for p, (x, y) in spans.items() if x <= a < y), ""))
        for a, b in zip([first, *inner], [*inner, last], strict=True)
        if a < b
    ]
    return [("…" * (first > quote["at"]), ""), *pieces, ("…" * (last < quote["until"]), "")]


def _json(value: Any) -> bytes:
    """With no `<`, so that no text can end the script that holds it."""
    return msgspec.json.encode(value).replace(b"<", rb"\u003c")


class _Data:
    """Exact counts, and as many whole reviews as there is room for. Names are given as indices.

    A cell is a product, a period, a rating and a number of reviews, and then pairs of a code
    (topic * labels + label) and a count. A review is its row, product, period, rating, score and
    text, and its mentions: each a code, its own label, and its offsets. -1 is none.
    """

    def __init__(self, findings: Findings, room: int) -> None:
        self.findings, self.ordered = findings, label_values(findings.labels) is not None
        self.periods = findings.reviews["period"].drop_nulls().unique().sort()
        self.steps = findings.reviews["step"].drop_nulls().unique().sort(descending=True)
        self.phrases = commonest_phrases(findings.mentions)
        by_size = findings.counts.sort("reviews", descending=True, maintain_order=True)
        self.groups, self.topics = findings.groups, by_size["topic"].to_list()
        # Only in a huge file do the counts fill half of the page. The rarest names then go.
        while len(head := _json(self._counts())) > room / 2 and (self.groups or self.topics):
            self.groups, self.topics = (
                each[: len(each) // 2] for each in (self.groups, self.topics)
            )
        reviews = self._reviews(room - len(head))
        self.held = len(reviews)
        self.json = (head[:-1] + b',"reviews":[' + b",".join(reviews) + b"]}").decode()

    def _numbered(self, reviews: pl.DataFrame) -> pl.DataFrame:
        names = {"group": self.groups, "period": self.periods, "step": self.steps}
        return reviews.with_columns(_index(column, own) for column, own in names.items())

    def _coded(self, verdicts: pl.DataFrame) -> pl.DataFrame:
        topic = _index("topic", [NO_CAUSE, *self.topics], pl.col("topic").fill_null(NO_CAUSE))
        code = topic * len(self.findings.labels) + pl.col("verdict")
        return verdicts.with_columns(code=code).filter(pl.col("code") >= 0)

    def _counts(self) -> dict[str, Any]:
        findings, cell = self.findings, ["group", "period", "step"]
        reviews, labels = self._numbered(findings.reviews.select("row", *cell)), findings.labels
        counted = self._coded(findings.verdicts).join(reviews, "row").group_by(*cell, "code").len()
        pairs = (
            counted.sort("code").group_by(cell).agg(pairs=pl.concat_list("code", "len").explode())
        )
        cells = reviews.group_by(cell).len().join(pairs, cell, "left").sort(cell)
        phrases = [
            [self.phrases.get((topic, label), []) for label in range(len(labels))]
            for topic in (None, *self.topics)
        ]
        return {
            "labels": labels,
            "order": findings.order,
            "colours": self.colours,
            "polar": findings.is_polar,
            "whole": findings.whole_reviews,
            "enough": ENOUGH,
            "level": FALSE_DISCOVERIES,
            "by": findings.group_name,
            "opens": findings.product,
            "product": self.groups,
            "period": self.periods.dt.strftime(findings.period_format or "%Y").to_list(),
            "days": self.periods.cast(int).to_list(),
            "rating": [f"{step:g}" for step in self.steps],
            "topic": [NO_CAUSE, *self.topics],
            "phrases": phrases,
            "cells": [[*row[:-1], *(row[-1] or ())] for row in cells.iter_rows()],
        }

    def _reviews(self, room: int) -> list[bytes]:
        """Those that are quoted, and then others at random."""
        findings = self.findings
        leading = [] if findings.whole_reviews else findings.complaints + findings.praise
        quoted = pl.col("row").is_in([each.quote["row"] for each in leading])
        drawn = findings.reviews.sample(fraction=1, shuffle=True, seed=0)
        drawn = drawn.sort(quoted, descending=True, maintain_order=True)
        drawn = drawn.filter(pl.col("text").str.len_bytes().cum_sum() <= room)
        values = ordered_values(findings.labels) if findings.whole_reviews else []
        score = pl.sum_horizontal(0, *(pl.col(f"p{i}") * v for i, v in enumerate(values))).round(3)
        mention = pl.concat_list("code", "prediction", pl.col(OFFSETS).fill_null(-1))
        mentions = self._coded(findings.mentions.join(drawn, "row", "semi", maintain_order="left"))
        said = mentions.group_by("row").agg(score=score.first(), mentions=mention)
        joined = self._numbered(drawn).join(said, "row", "left", maintain_order="left")
        kept = []
        for *about, own in joined[
            "row", "group", "period", "step", "score", "text", "mentions"
        ].rows():
            kept.append(_json([*about, own or []]))
            if (room := room - len(kept[-1]) - 1) < 0:
                return kept[:-1]
        return kept

    @property
    def colours(self) -> list[str]:
        labels, order = self.findings.labels, self.findings.order
        if not self.ordered:
            return [_OTHERS[index % len(_OTHERS)] for index in range(len(labels))]
        named = {"negative": 0, "neutral": 2, "positive": 4}
        steps = (round(4 * order.index(index) / (len(labels) - 1)) for index in range(len(labels)))
        return [_SCALE[named.get(label, step)] for label, step in zip(labels, steps, strict=True)]


def _index(name: str, values: Any, column: pl.Expr | None = None) -> pl.Expr:
    own = pl.col(name) if column is None else column
    if not len(values):
        return pl.repeat(-1, pl.len(), dtype=pl.Int64).alias(name)
    return own.replace_strict(values, [*range(len(values))], default=-1, return_dtype=pl.Int64)
