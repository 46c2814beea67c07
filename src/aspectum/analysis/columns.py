"""Which columns say more about a review: its product, its date and its rating."""

import html
from collections.abc import Iterable, Iterator
from itertools import chain
from statistics import median
from typing import NamedTuple

import polars as pl

from aspectum.analysis.dates import holds_dates
from aspectum.data import hints
from aspectum.data.ratings import Scale, find_scale, parse_rating
from aspectum.data.table import ReadOptions, Table, columns_named
from aspectum.errors import AspectumError

# The first that a file has wins.
_PRODUCT_NAMES = "product productname producttitle productid productproductid asin item"
_DATE_NAMES = "date reviewdate unixreviewtime time timestamp reviewtime createdat created"
_REVIEWED = hints.name_words(
    "product item asin hotel restaurant business company app place airline"
)
_NO_VALUE = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-"}
_TITLE_WORDS = 4  # a product's title has this many or more, and a person's name fewer


class Columns(NamedTuple):
    group: int | None
    date: int | None
    rating: int | None


def find_columns(table: Table, options: ReadOptions, by: str | None, date: str | None) -> Columns:
    def find(role: str, chosen: str | None, usual: list[str], others: Iterable[int]) -> int | None:
        names = usual if chosen is None else [chosen]
        named = (i for name in names for i in columns_named(table.header, name))
        index = next(chain(named, others if chosen is None else ()), None)
        if chosen and index is None:
            header = ", ".join(repr(name[:300]) for name in table.header[:40])
            raise AspectumError(f"{table.path} has no '{chosen}' column; its header is {header}.")
        if index is not None:
            table.chosen[role] = [table.header[index]]
        return index

    titles = any(_holds_titles(table.sample(i)) for i in columns_named(table.header, "name")[:1])
    return Columns(
        find("product", by, _PRODUCT_NAMES.split() + ["name"] * titles, _products(table.header)),
        find("date", date, _DATE_NAMES.split(), _dates(table)),
        table.column("rating", options),
    )


def _products(header: list[str]) -> list[int]:
    """Such as `Hotel_Name` or `business_id`; names before ids."""
    words = [hints.name_words(name) - {"review", "name", "title"} for name in header]
    found = [i for i, own in enumerate(words) if len(own - {"id"}) == 1 and own & _REVIEWED]
    return sorted(found, key=lambda index: "id" in words[index])


def _dates(table: Table) -> Iterator[int]:
    dated = [
        index for index in hints.DATE.columns(table.header) if holds_dates(table.sample(index))
    ]
    yield from hints.DATE.best(table.header, dated)


def _holds_titles(cells: list[str]) -> bool:
    """A column called `name` may as well name the writers, who must stay off the page."""
    different = set(cells)
    if not 0 < len(different) <= len(cells) / 2:
        return False
    return median(len(each.split()) for each in different) >= _TITLE_WORDS


def with_groups(reviews: pl.DataFrame) -> pl.DataFrame:
    """Values that differ only in letter case or spacing take their most frequent spelling."""
    cells = reviews["group"].unique()
    names = ["" if each.lower() in _NO_VALUE else html.unescape(each).strip() for each in cells]
    reviews = reviews.with_columns(
        pl.col("group").replace(cells, pl.Series(names, dtype=pl.String))
    )
    key = pl.col("group").str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    return reviews.with_columns(pl.col("group").mode().sort().first().over(key))


def read_ratings(
    cells: pl.Series, stated: tuple[float, float] | None = None
) -> tuple[pl.Series, Scale | None]:
    """Null where a cell is no rating on the column's scale."""
    counted = {cell: (parse_rating(cell), count) for cell, count in cells.value_counts().rows()}
    read = {cell: (rating, count) for cell, (rating, count) in counted.items() if rating}
    scale = Scale(*stated) if stated else find_scale(read.values())
    values = {
        cell: rating.value for cell, (rating, _) in read.items() if scale and scale.holds(rating)
    }
    return cells.replace_strict(values, default=None, return_dtype=pl.Float64), scale


def rating_steps(ratings: pl.Series, scale: Scale | None) -> pl.Series:
    """The ratings to show a line for: as they are, or in ten steps if they have many values."""
    if scale is None or ratings.n_unique() <= 21:
        return ratings
    return (ratings * 10 / scale.high).round() * scale.high / 10
