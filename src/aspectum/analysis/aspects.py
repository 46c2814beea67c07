"""What reviews say about each topic."""

from dataclasses import dataclass, field
from datetime import date

import polars as pl

from aspectum.analysis.quotes import Quote, choose_quotes
from aspectum.analysis.scan import Scan
from aspectum.analysis.shares import ENOUGH, Shares, shares_by
from aspectum.models.base import Model

SHOWN_TOPICS, SHOWN_GROUPS = 200, 12


@dataclass
class Topic:
    name: str
    shares: Shares
    spellings: list[str] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    groups: dict[str, Shares] = field(default_factory=dict)
    trend: dict[date, Shares] = field(default_factory=dict)
    stars: float | None = None  # the mean rating of the reviews that mention it


@dataclass
class AspectSummary:
    topics: list[Topic]  # the most discussed
    names: dict[str, str]  # of every topic, by its key
    mentions: int
    reviews_with_aspects: int
    overall: Shares  # of all topics together
    groups: list[str]  # with the most reviews
    stars: float | None  # the mean rating, over all mentions
    by_stars: dict[float, Shares]  # of all topics in the reviews with each rating

    def ranked(self, label: str, count: int = 5) -> list[Topic]:
        """Topics with more of the label than usual, by the low end of that share's interval.

        Where reviews are rated, the ratings must lean the same way: a model takes "no
        preservatives" for a complaint, but its writers give five stars.
        """
        largest = self.topics[0].shares.total
        floor = max(min(ENOUGH, largest // 4 + 1), largest // 25)
        opposite, sign = ("negative", 1) if label == "positive" else ("positive", -1)
        candidates = [
            each
            for each in self.topics
            if each.shares.total >= floor
            and each.shares.of(label) > self.overall.of(label)
            and each.shares.of(opposite) <= self.overall.of(opposite)
            and not (each.stars and self.stars and sign * (each.stars - self.stars) < 0)
        ]
        return sorted(candidates, key=lambda each: -each.shares.interval(label)[0])[:count]


def summarise_aspects(
    scan: Scan, reviews: pl.DataFrame, model: Model, own_names: list[str]
) -> AspectSummary:
    """`reviews` has each row's group, period and stars. `own_names` are the user's topics."""
    labels, probabilities = model.labels, [f"p{i}" for i in range(len(model.labels))]
    # A review counts once for a topic, however often it names it.
    verdicts = (
        scan.mentions.group_by("row", "topic")
        .agg(pl.col(probabilities).sum(), pl.len())
        .select("row", "topic", "len", prediction=pl.concat_list(probabilities).list.arg_max())
        .collect(engine="streaming")
        .join(reviews.select("row", "group", "period", "stars", "step"), "row")
    )
    spellings = _spellings(scan)
    names = {key: key if own_names else own[0] for key, own in spellings.items()}
    shown = verdicts.filter(pl.col("topic").is_in(_most_frequent(verdicts["topic"], SHOWN_TOPICS)))
    topics = {
        key: Topic(names[key], shares, spellings[key][:6])
        for (key,), shares in shares_by(shown, labels, "topic").items()
    }
    groups = _most_frequent(reviews["group"].filter(reviews["group"] != ""), SHOWN_GROUPS)
    _add_breakdowns(topics, shown, labels, groups)
    for key, quote in choose_quotes(scan, reviews, model, list(topics)):
        topics[key].quotes.append(quote)

    nothing = Shares(dict.fromkeys(labels, 0))
    by_stars = shares_by(verdicts.drop_nulls("step"), labels, "step")
    return AspectSummary(
        [*topics.values(), *(Topic(name, nothing) for name in own_names if name not in names)],
        names,
        mentions=int(verdicts["len"].sum()),
        reviews_with_aspects=verdicts["row"].n_unique(),
        overall=shares_by(verdicts.with_columns(all=0), labels, "all").get((0,), nothing),
        groups=groups,
        stars=verdicts.select(pl.col("stars").mean()).item(),
        by_stars={stars: by_stars[stars,] for (stars,) in sorted(by_stars, reverse=True)},
    )


def _most_frequent(values: pl.Series, count: int) -> list[str]:
    counted = values.value_counts().sort("count", values.name, descending=[True, False])
    return counted[values.name][:count].to_list()


def _spellings(scan: Scan) -> dict[str, list[str]]:
    """For each topic, the most frequent first."""
    spelling = pl.col("sentence").str.slice("from", pl.col("to") - pl.col("from"))
    by_category = pl.col("aspect").is_null() & (pl.col("category").is_not_null() | (spelling == ""))
    spelling = pl.when(by_category).then("topic").otherwise(spelling.str.to_lowercase())
    counted = scan.mentions.group_by("topic", spelling=spelling).len()
    ordered = counted.sort("len", "spelling", descending=[True, False]).collect(engine="streaming")
    return dict(ordered.group_by("topic").agg("spelling").rows())


def _add_breakdowns(
    topics: dict[str, Topic], verdicts: pl.DataFrame, labels: list[str], groups: list[str]
) -> None:
    """A topic keeps its own largest groups, and those that the whole report compares."""
    grouped = verdicts.filter(pl.col("group") != "")
    for (key, group), shares in shares_by(grouped, labels, "topic", "group").items():
        if len(topics[key].groups) < SHOWN_GROUPS or group in groups:
            topics[key].groups[group] = shares
    dated = shares_by(verdicts.drop_nulls("period"), labels, "topic", "period")
    for (key, period), shares in sorted(dated.items()):
        if shares.total >= ENOUGH:
            topics[key].trend[period] = shares
    for key, stars in verdicts.group_by("topic").agg(pl.col("stars").mean()).rows():
        topics[key].stars = stars
