"""What a whole-review model says about a file of reviews."""

import difflib
from dataclasses import dataclass
from datetime import date

import polars as pl

from aspectum.analysis.scan import Scan
from aspectum.analysis.shares import ENOUGH, Shares, shares_by
from aspectum.data.labels import ordered_values
from aspectum.errors import AspectumError
from aspectum.text.sentences import PlainText

SHOWN_PRODUCTS, SHOWN_REVIEWS = 30, 1000
_REVIEW_CHARACTERS = 1200


@dataclass
class ReviewSummary:
    overall: Shares
    by_rating: dict[float, Shares]  # for each rating that the file gives
    products: dict[str, Shares]  # the most reviewed
    trend: dict[date, Shares]
    product: str | None  # whose reviews are ranked; None for all
    product_reviews: int
    ranked: list[tuple[int, int, str, float, str, str]]  # rank, row, label, score, rating, text


def review_score(labels: list[str]) -> pl.Expr:
    """The expected number of stars, or of 0 for negative, a half for neutral and 1 for positive."""
    values = ordered_values(labels)
    return pl.sum_horizontal(pl.col(f"p{i}") * value for i, value in enumerate(values))


def summarise_reviews(
    scan: Scan, reviews: pl.DataFrame, labels: list[str], product: str | None
) -> ReviewSummary:
    def shares(frame: pl.DataFrame, key: str) -> dict:
        return {value: each for (value,), each in shares_by(frame, labels, key).items()}

    products = shares(reviews.filter(pl.col("group") != ""), "group")
    product = _chosen(product, list(products))
    chosen = reviews if product is None else reviews.filter(pl.col("group") == product)
    own = scan.reviews.filter(pl.col("row").is_in(chosen["row"].implode()))
    order = own.select("row", score=review_score(labels)).sort(
        "score", "row", descending=[True, False]
    )
    ranks = order.with_row_index("rank", 1).collect()
    half = SHOWN_REVIEWS // 2
    ends = ranks.filter((pl.col("rank") <= half) | (pl.col("rank") > len(ranks) - half))
    shown = own.filter(pl.col("row").is_in(ends["row"].implode())).collect(engine="streaming")
    ranked = [
        (rank, row, labels[label], score, rating, _shortened(text))
        for rank, row, label, score, rating, text in shown.join(ends, "row")
        .sort("rank")["rank", "row", "prediction", "score", "rating", "text"]
        .rows()
    ]
    trend = sorted(shares(reviews.drop_nulls("period"), "period").items())
    return ReviewSummary(
        shares(reviews.with_columns(all=0), "all").get(0, Shares(dict.fromkeys(labels, 0))),
        dict(sorted(shares(reviews.drop_nulls("step"), "step").items(), reverse=True)),
        dict(list(products.items())[:SHOWN_PRODUCTS]),
        {period: each for period, each in trend if each.total >= ENOUGH},
        product,
        len(ranks),
        ranked,
    )


def _chosen(product: str | None, products: list[str]) -> str | None:
    if product is None or product in products:
        return product or next(iter(products), None)
    folded = {each.casefold(): each for each in products}
    if same := folded.get(product.strip().casefold()):
        return same
    near = [each for each in products if product.casefold() in each.casefold()][:3]
    near = near or [folded[each] for each in difflib.get_close_matches(product.casefold(), folded)]
    hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
    raise AspectumError(f"No review is of the product {product!r}.{hint}")


def _shortened(text: str) -> str:
    plain = " ".join(PlainText(text).text.split())
    return plain if len(plain) <= _REVIEW_CHARACTERS else f"{plain[:_REVIEW_CHARACTERS]}…"
