"""Topics whose share of complaining reviews rose or fell, overall and for each product.

Each topic's periods are cut in two where the shares differ most, and Fisher's exact test compares
the halves. Its p is multiplied by the number of cuts that were tried, and then adjusted over all
topics by Benjamini and Hochberg's method.
"""

import numpy as np
import polars as pl

from aspectum.analysis.shares import ENOUGH

FALSE_DISCOVERIES = 0.02
_COMPLAINTS = 5  # fewer could show no change
_HOPELESS = 5  # a chi-square under which no exact test is needed
_COPIED = 40  # characters from which one text on one day is one review, whatever its product
_SCHEMA = {"topic": pl.String, "since": pl.Date, "before": pl.Float64, "after": pl.Float64}
_SCHEMA |= {"p": pl.Float64, "product": pl.String, "extra": pl.Float64}


def find_changes(reviews: pl.DataFrame, complaints: pl.DataFrame) -> pl.DataFrame:
    """The worst first: that with the most complaints beyond what its earlier share would give.

    Args:
        reviews: With `row`, `group`, `day`, `period` and `text`.
        complaints: A `row` and a `topic` for each review that complains of one.
    """
    dated = reviews.drop_nulls("period")
    # Shops list one review under each variant of a product, which would pass for evidence.
    first = pl.col("group") == pl.col("group").first().over("text", "day")
    once = dated.filter(first | (pl.col("text").str.len_chars() < _COPIED))
    families = [once.with_columns(group=pl.lit(""))]
    if dated["group"].n_unique() > 1:
        families.append(dated.filter(pl.col("group") != ""))
    found = [_tested(each, complaints, len(families)) for each in families]
    changes = pl.concat(found).with_columns(pl.col("product").replace("", None))
    return changes.sort("extra", "topic", "product", descending=[True, False, False])


def _tested(reviews: pl.DataFrame, complaints: pl.DataFrame, families: int) -> pl.DataFrame:
    sizes = reviews.group_by("group", "period").len("size").sort("period")
    sizes = sizes.filter(pl.col("size").sum().over("group") >= 2 * ENOUGH)
    counts = complaints.join(reviews.select("row", "group", "period"), "row")
    counts = counts.filter(pl.len().over("group", "topic") >= _COMPLAINTS)
    counts = counts.group_by("group", "topic", "period").len("count")
    pair = ("group", "topic")
    size, count = pl.col("size").cast(float), pl.col("count").fill_null(0).cast(float)
    n, k, n_all, k_all = map(pl.col, ("n", "k", "n_all", "k_all"))  # n and k: before the cut
    share = k_all / n_all
    best = (
        counts.select(pair)
        .unique()
        .join(sizes, "group")
        .join(counts, (*pair, "period"), "left")
        .sort("period")
        .with_columns(
            n=(size.cum_sum() - size).over(pair),
            k=(count.cum_sum() - count).over(pair),
            n_all=size.sum().over(pair),
            k_all=count.sum().over(pair),
        )
        .filter(n >= ENOUGH, n_all - n >= ENOUGH, share < 1)
        .with_columns(
            cuts=pl.len().over(pair),
            chi=(k - n * share) ** 2 / (n * (1 - n / n_all) * share * (1 - share)),
        )
        .sort("chi", "period", descending=True)
        .unique(pair, keep="first")
    )
    if not (likely := (best["chi"] > _HOPELESS).to_numpy()).any():
        return pl.DataFrame(schema=_SCHEMA)
    from scipy import stats  # a third of a second

    p = np.ones(len(best))
    drawn, *table = best.filter(likely)["k", "n_all", "k_all", "n"].to_numpy().T
    tails = stats.hypergeom.cdf(drawn, *table), stats.hypergeom.sf(drawn - 1, *table)
    p[likely] = 2 * np.minimum(*tails)
    p = stats.false_discovery_control((p * best["cuts"].to_numpy()).clip(0, 1)) * families
    return best.select(
        "topic",
        since="period",
        before=k / n,
        after=(k_all - k) / (n_all - n),
        p=pl.Series(p),
        product="group",
        extra=k_all - k - (n_all - n) * k / n,
    ).filter(pl.col("p") <= FALSE_DISCOVERIES)
