"""What the reviews say about each topic."""

from typing import NamedTuple

import polars as pl

from aspectum.analysis.shares import ENOUGH, interval

_PHRASES = 4  # of a topic, for each label
_READABLE = (25, 200)  # characters in a quotation
_LEANS = 0.25  # a share of the wrong label at an end of the rating scale


class Leading(NamedTuple):
    """A topic in the list of complaints, or of praise."""

    topic: str
    reviews: int
    interval: tuple[float, float]  # of their share among all reviews
    rated: float | None  # their mean rating, less that of all other reviews
    phrases: list[str]
    quote: dict  # a mention


def review_verdicts(mentions: pl.DataFrame, labels: int) -> pl.DataFrame:
    """A review counts once for a topic, with the label to which its mentions give the most."""
    sums = [pl.col(f"p{index}").sum() for index in range(labels)]
    summed = mentions.group_by("row", "topic", maintain_order=True).agg(sums)
    return summed.select("row", "topic", verdict=pl.concat_list(r"^p\d+$").list.arg_max())


def topic_counts(
    verdicts: pl.DataFrame, labels: list[str], worst: int, own_names: list[str]
) -> pl.DataFrame:
    """`topic`, `reviews`, and n0, n1, ... for the labels. Most complaints first."""
    counts = [(pl.col("verdict") == index).sum().alias(f"n{index}") for index in range(len(labels))]
    found = verdicts.drop_nulls("topic").group_by("topic").agg(pl.len().alias("reviews"), *counts)
    wanted = pl.DataFrame({"topic": own_names}, {"topic": pl.String})
    table = found.join(wanted, "topic", "full", coalesce=True).fill_null(0)
    return table.sort(f"n{worst}", "reviews", "topic", descending=[True, True, False])


def with_phrases(mentions: pl.DataFrame) -> pl.DataFrame:
    """Adds each mention's `phrase`, and in how many reviews its topic and label have that."""
    phrase = pl.coalesce("opinion", "aspect").str.to_lowercase().str.replace_all(r"\s+", " ")
    usual = pl.col("row").n_unique().over("topic", "prediction", "phrase")
    return mentions.with_columns(phrase=phrase).with_columns(usual=usual)


def commonest_phrases(mentions: pl.DataFrame) -> dict[tuple[str | None, int], list[str]]:
    """For each topic and label."""
    different = mentions.drop_nulls("phrase").unique(["topic", "prediction", "phrase"])
    ordered = different.sort(-pl.col("usual").cast(int), pl.col("phrase").str.len_chars(), "phrase")
    listed = ordered.group_by("topic", "prediction").agg(pl.col("phrase").head(_PHRASES))
    return {(topic, label): phrases for topic, label, phrases in listed.iter_rows()}


def leading(
    topics: list[str], label: int, sign: int, mentions: pl.DataFrame, reviews: pl.DataFrame
) -> list[Leading]:
    """`sign` is -1 if the label goes with low ratings. The mentions have their `verdict`."""
    own = mentions.filter(pl.col("topic").is_in(topics), pl.col("verdict") == label)
    own = own.join(reviews.select("row", "stars", "text"), "row")
    phrases, found = commonest_phrases(own), []
    for topic in topics:
        about = own.filter(pl.col("topic") == topic)
        inside = pl.col("row").is_in(about["row"].implode())
        stars = pl.col("stars")
        rated = reviews.select(stars.filter(inside).mean() - stars.filter(~inside).mean()).item()
        count = about["row"].n_unique()
        quote = _quotation(about, label, sign, reviews["stars"])
        said = phrases.get((topic, label), [])
        found.append(Leading(topic, count, interval(count, len(reviews)), rated, said, quote))
    return found


def _quotation(mentions: pl.DataFrame, label: int, sign: int, stars: pl.Series) -> dict:
    """Sure, in the topic's usual words, short enough to read, and from a review rated to match."""
    typical = pl.col("usual").log1p() / pl.col("usual").max().log1p()
    readable = (pl.col("until") - pl.col("at")).is_between(*_READABLE)
    agrees = (sign * (pl.col("stars") - stars.mean()) >= 0).fill_null(True)
    score = (
        pl.col("confidence") * pl.col(f"p{label}") + 0.4 * typical + 0.4 * readable + 0.3 * agrees
    )
    return mentions.sort(score, -pl.col("row"), descending=True).row(0, named=True)


def leanings(
    verdicts: pl.DataFrame, reviews: pl.DataFrame, ends: list[tuple[float, int]]
) -> list[tuple[float, int, float]]:
    """Of these pairs of a rating and the label that it belies, those that occur too often."""
    rated, found = verdicts.join(reviews.select("row", "step"), "row"), []
    for step, label in ends:
        given = rated.filter(pl.col("step") == step)["verdict"]
        count = int((given == label).sum())
        if len(given) >= ENOUGH and interval(count, len(given))[0] > _LEANS:
            found.append((step, label, count / len(given)))
    return found
