"""The files of `aspectum analyze`."""

import base64
import hashlib
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Any

import polars as pl

from aspectum.analysis.aspects import AspectSummary
from aspectum.analysis.reviews import ReviewSummary, review_score
from aspectum.analysis.scan import Scan
from aspectum.analysis.shares import ENOUGH, Shares
from aspectum.data.labels import label_values
from aspectum.data.ratings import Scale
from aspectum.pages import render
from aspectum.reports.spreadsheet import csv_bytes, csv_rows

_NAMED_ROWS = 20  # skipped rows that the page lists
_SCALE = ("#c2452d", "#e59a84", "#b4bac4", "#8db8dc", "#2a6fb0")  # from bad to good
_OTHERS = ("#2a6fb0", "#e08a1e", "#3b9560", "#c2452d", "#8467b5", "#8a93a1")


@dataclass
class Source:
    """What the page says about its input."""

    file: str
    model: str
    labels: list[str]
    reviews: int
    repeated: int  # reviews whose text an earlier one has
    undated: int
    group_name: str | None
    period_format: str | None
    date_problem: str | None
    unit: str
    skipped: Sequence[tuple[int | None, int, str]]
    own_topics: bool
    scale: Scale | None
    seen: int  # reviews that the model was trained on


def write_page(path: Path, source: Source, summary: AspectSummary | ReviewSummary) -> None:
    script = (files("aspectum.pages") / "analysis.js").read_text("utf-8")
    values = label_values(source.labels)
    order = (
        source.labels[::-1]
        if values is None
        else sorted(source.labels, key=dict(zip(source.labels, values, strict=True)).__getitem__)[
            ::-1
        ]
    )
    page = render(
        "aspects.html" if isinstance(summary, AspectSummary) else "reviews.html",
        source=source,
        summary=summary,
        labels=order,
        ends=[order[0], order[-1]],
        colours=_colours(order[::-1], ordered=values is not None),
        trend=lambda shares, label: _trend(shares, label, source.period_format or "%Y"),
        enough=ENOUGH,
        named_rows=_NAMED_ROWS,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.write_text(page, encoding="utf-8")


def _colours(labels: list[str], *, ordered: bool) -> dict[str, str]:
    if not ordered:
        return {label: _OTHERS[i % len(_OTHERS)] for i, label in enumerate(labels)}
    named = {"negative": 0, "neutral": 2, "positive": 4}
    steps = (named.get(label, round(4 * i / (len(labels) - 1))) for i, label in enumerate(labels))
    return {label: _SCALE[step] for label, step in zip(labels, steps, strict=True)}


def _trend(trend: dict[date, Shares], label: str, form: str) -> list[dict[str, Any]]:
    """Points with x and y from 0 to 1."""
    first, span = min(trend), max((max(trend) - min(trend)).days, 1)
    names = pl.Series(list(trend)).dt.strftime(form)
    return [
        {"x": (day - first).days / span, "y": shares.of(label), "name": name}
        | {"interval": shares.interval(label), "total": shares.total}
        for name, (day, shares) in zip(names, trend.items(), strict=True)
    ]


def write_mentions(
    path: Path, scan: Scan, labels: list[str], names: dict[str, str], parts: Set[str]
) -> None:
    """`parts` are those of an opinion that the model gives."""
    more = ["opinion", "opinion_start", "opinion_end"] * ("opinion" in parts) + ["category"] * (
        "category" in parts
    )
    known = pl.DataFrame(
        {"topic": list(names), "name": list(names.values())}, {"topic": str, "name": str}
    )
    blocks = (
        block.join(known, "topic", maintain_order="left").select(
            "row",
            "aspect",
            "start",
            "end",
            *_verdict(labels),
            pl.col("name").alias("topic"),
            "sentence",
            *more,
            pl.col("^column$"),  # if the text is in several
        )
        for block in _blocks(scan, "mentions")
    )
    _write_table(path, blocks)


def write_reviews(path: Path, scan: Scan, labels: list[str]) -> None:
    more = [
        review_score(labels).alias("score"),
        pl.col("group").alias("product"),
        pl.col("rating", "text"),
    ]
    _write_table(
        path, (each.select("row", *_verdict(labels), *more) for each in _blocks(scan, "reviews"))
    )


def write_skipped(path: Path, source: Source) -> None:
    rows = [["" if row is None else str(row), str(n), why] for row, n, why in source.skipped]
    path.write_bytes(csv_rows([["row", f"{source.unit}_in_file", "reason"], *rows]))


def _verdict(labels: list[str]) -> list[pl.Expr]:
    return [
        pl.col("prediction").replace_strict(dict(enumerate(labels)), return_dtype=pl.String),
        pl.col("confidence"),
        *(pl.col(f"p{i}").alias(f"p_{label}") for i, label in enumerate(labels)),
    ]


def _blocks(scan: Scan, part: str) -> Iterator[pl.DataFrame]:
    return (pl.read_ipc(path.read_bytes()) for path in scan.files(part))


def _write_table(path: Path, blocks: Iterator[pl.DataFrame]) -> None:
    with path.open("wb") as file:
        for index, block in enumerate(blocks):
            file.write((b"" if index else csv_rows([block.columns])) + csv_bytes(block))
