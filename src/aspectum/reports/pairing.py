"""Two runs' answers side by side, for the test examples that both have."""

import polars as pl

from aspectum.errors import AspectumError
from aspectum.experiment.record import Run
from aspectum.reports.answers import read_items, read_predictions

SIDES = ("a", "b")
FOUND, NOT_FOUND = "found", "not found"
_PLACE = ("text", "aspect", "start", "end", "opinion", "category", "label")


def paired_answers(first: Run, second: Run) -> pl.DataFrame:
    """The example, and for each side its `answer_`, its `confidence_` and whether it is `right_`.

    For two extractors a row is an item that is `true`, or that either has found.
    """
    finding = first.record.finds_opinions and second.record.finds_opinions
    a, b = (read_items(run) if finding else read_predictions(run) for run in (first, second))
    place = [name for name in _PLACE if name in a.columns]
    keys = [*place, *["true"] * finding]
    if place != [name for name in _PLACE if name in b.columns]:
        raise AspectumError(f"{first.folder} and {second.folder} are of different tasks.")
    if finding and first.record.data.fingerprint != second.record.data.fingerprint:
        # A text without a row may be one in which nothing was found, or one of the other's alone.
        shared = pl.col("text").is_in(a["text"].implode()) & pl.col("text").is_in(
            b["text"].implode()
        )
        a, b = a.filter(shared), b.filter(shared)

    def side(answers: pl.DataFrame, name: str) -> pl.DataFrame:
        own = {f"confidence_{name}": pl.col("confidence").cast(float)}
        own |= {} if finding else {f"answer_{name}": pl.col("prediction")}
        return answers.select(*keys, repeat=pl.int_range(pl.len()).over(keys), **own)

    paired = side(a, "a").join(
        side(b, "b"),
        [*keys, "repeat"],
        "full" if finding else "inner",
        nulls_equal=True,
        coalesce=True,
        maintain_order="left_right",
    )
    if paired.is_empty():
        raise AspectumError(
            f"{first.folder} and {second.folder} have no test example in common. Train both with "
            "the same data settings."
        )
    for name in SIDES:
        right = pl.col(f"answer_{name}") == pl.col("label")
        if finding:
            found = pl.col(f"confidence_{name}").is_not_null()
            answer = pl.when(found).then(pl.lit(FOUND)).otherwise(pl.lit(NOT_FOUND))
            paired, right = (
                paired.with_columns(answer.alias(f"answer_{name}")),
                found == pl.col("true"),
            )
        paired = paired.with_columns(right.alias(f"right_{name}"))
    return paired.drop("repeat")


def differences(paired: pl.DataFrame) -> pl.DataFrame:
    """The rows on which just one run is `right`. A's come first, the surest mistakes ahead."""
    mistaken = pl.when("right_a").then("confidence_b").otherwise("confidence_a")
    either = pl.coalesce(mistaken, pl.max_horizontal("confidence_a", "confidence_b"))
    own = paired.filter(pl.col("right_a") != pl.col("right_b"))
    return own.sort("right_a", either, descending=True, maintain_order=True).select(
        pl.when("right_a").then(pl.lit("a")).otherwise(pl.lit("b")).alias("right"),
        pl.exclude("^.*_[ab]$"),
        *(f"{name}_{side}" for side in SIDES for name in ("answer", "confidence")),
    )
