"""A whole analysis: from a table of reviews to its opinions, topics and changes."""

import difflib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from aspectum.analysis.changes import find_changes
from aspectum.analysis.columns import Columns, find_columns, rating_steps, read_ratings, with_groups
from aspectum.analysis.dates import parse_dates, periods
from aspectum.analysis.grouping import POINTED_AT, assign_topics
from aspectum.analysis.scan import Scan, Skipped, scan_reviews
from aspectum.analysis.summary import Leading, leading, review_verdicts, topic_counts, with_phrases
from aspectum.data.labels import label_values, ordered_values
from aspectum.data.ratings import Scale
from aspectum.data.rows import RowParser
from aspectum.data.table import ReadOptions, Table, columns_named
from aspectum.errors import AspectumError
from aspectum.models.base import Model
from aspectum.models.mentions import check_topics
from aspectum.text.topics import Topics

log = logging.getLogger(__name__)

LEADING = 10  # topics in the list of complaints, and in that of praise


@dataclass(frozen=True)
class Request:
    model: Model
    model_name: str
    reading: ReadOptions
    topics: Topics | None = None
    by: str | None = None
    date: str | None = None
    date_format: str | None = None
    product: str | None = None  # whose reviews the page opens with

    def __post_init__(self) -> None:
        """All that can be refused before the long part."""
        check_topics(self.model, self.topics)
        if not self.model.task.takes_aspects:
            ordered_values(self.model.labels)
        elif not (self.topics or self.model.task.parts):
            self.model.find_terms([])
        parse_dates(pl.Series([""]), self.date_format)


class Findings:
    """`reviews` has a row for each review, and `mentions` one for each opinion, with its topic."""

    def __init__(self, table: Table, request: Request) -> None:
        self.request, self.labels, reading = request, request.model.labels, request.reading
        self.file, self.unit = table.path.name, table.unit
        parser = RowParser(table, reading, aspects=False)
        columns = find_columns(table, reading, request.by, request.date)
        if request.product and columns.group is None:
            raise AspectumError(f"{table.path} has no product column; name it with --by COLUMN.")
        scan = scan_reviews(request.model, table, parser, columns, request.topics)
        self.sentences, self.roles = scan.sentences, _roles(table)
        self.skipped: Sequence[Skipped] = scan.skipped
        self.period_format: str | None = None
        self.date_problem: str | None = None
        self.scale: Scale | None = None
        self.reviews = self._described(scan.reviews, columns)
        self._log(table, columns)
        self.product = request.product and _chosen(request.product, self.groups)

        mentions = self._with_topics(scan)
        self.verdicts = review_verdicts(mentions, len(self.labels))
        self.mentions = with_phrases(mentions).join(
            self.verdicts, ["row", "topic"], nulls_equal=True, maintain_order="left"
        )
        own_names = request.topics.names if request.topics else []
        self.counts = topic_counts(self.verdicts, self.labels, self.order[0], own_names)

    @property
    def whole_reviews(self) -> bool:
        return not self.request.model.task.takes_aspects

    @cached_property
    def order(self) -> list[int]:
        """The labels' indices, from the worst to the best if they have an order."""
        values = label_values(self.labels) or range(len(self.labels))
        return sorted(range(len(self.labels)), key=values.__getitem__)

    @property
    def is_polar(self) -> bool:
        return {"negative", "positive"} <= {*self.labels}

    @property
    def group_name(self) -> str:
        return self.request.by or "product"

    @cached_property
    def groups(self) -> list[str]:
        """The most reviewed first."""
        counted = self.reviews.filter(pl.col("group") != "").group_by("group").len()
        return counted.sort("len", "group", descending=[True, False])["group"].to_list()

    @cached_property
    def changes(self) -> pl.DataFrame:
        complaints = self.verdicts.filter(pl.col("verdict") == self.order[0]).drop_nulls("topic")
        return find_changes(self.reviews, complaints)

    @cached_property
    def complaints(self) -> list[Leading]:
        return self._leading(self.order[0], -1)

    @cached_property
    def praise(self) -> list[Leading]:
        return self._leading(self.order[-1], 1)

    def _leading(self, label: int, sign: int) -> list[Leading]:
        some = self.counts.filter(pl.col(f"n{label}") > 0)
        ranked = some.sort(f"n{label}", descending=True, maintain_order=True)["topic"][:LEADING]
        return leading(ranked.to_list(), label, sign, self.mentions, self.reviews)

    def _described(self, reviews: pl.DataFrame, columns: Columns) -> pl.DataFrame:
        """With each review's group, day, period and rating."""
        days = starts = pl.Series([None] * len(reviews), dtype=pl.Date)
        if columns.date is not None:
            try:
                days = parse_dates(reviews["date"], self.request.date_format)
                starts, self.period_format = periods(days)
            except AspectumError as error:  # the rest of the report is worth having
                self.date_problem = str(error)
                log.warning("There are no trends. %s", error)
        stars, self.scale = read_ratings(reviews["rating"], self.request.reading.rating_scale)
        step = rating_steps(stars, self.scale)
        return with_groups(reviews).with_columns(day=days, period=starts, stars=stars, step=step)

    def _with_topics(self, scan: Scan) -> pl.DataFrame:
        if self.whole_reviews or self.request.topics:
            return scan.mentions
        start = (pl.col("aspect_from") - 40).clip(0)
        before = pl.col("text").str.slice(start, pl.col("aspect_from") - start)
        about = self.reviews.select("row", "group", "text")
        placed = scan.mentions.join(about, "row", maintain_order="left")
        pointed = placed.with_columns(pointed=before.str.contains(POINTED_AT))
        return scan.mentions.with_columns(assign_topics(pointed, self.order[0]))

    def _log(self, table: Table, columns: Columns) -> None:
        unread = sum(
            len(self.reviews.filter(pl.col(cell) != "", pl.col(value).is_null()))
            for cell, value in (("date", "period"), ("rating", "stars"))
        )
        notes = [f"ratings from {self.scale}" if self.scale else "no ratings"]
        if (
            columns.group is None
            and self.request.by is None
            and columns_named(table.header, "name")
        ):
            notes.append("'name' may be the writers', so it is not used (if products': --by name)")
        log.info(table.summary(*notes, unread=unread + len(self.skipped) - len(table.blank_rows)))


def _roles(table: Table) -> dict[str, object]:
    single = ("title", "product", "date", "rating")
    return {"text": table.chosen["text"]} | {r: table.chosen.get(r, [None])[0] for r in single}


def _chosen(product: str, products: list[str]) -> str:
    folded = {each.casefold(): each for each in products}
    if same := folded.get(product.strip().casefold()):
        return same
    near = [each for each in products if product.casefold() in each.casefold()][:3]
    near = near or [folded[each] for each in difflib.get_close_matches(product.casefold(), folded)]
    hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
    raise AspectumError(f"No review is of the product {product!r}.{hint}")
