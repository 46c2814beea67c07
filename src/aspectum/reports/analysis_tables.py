"""The tables of an analysis."""

from itertools import chain, islice, zip_longest

import polars as pl

from aspectum.analysis.findings import Findings
from aspectum.data.labels import POLARITIES, ordered_values
from aspectum.data.writing import opinion_header, opinion_rows
from aspectum.errors import printable
from aspectum.models.labelling import annotated, judged
from aspectum.records import Example
from aspectum.reports.terminal import filled_columns, table
from aspectum.text.sentences import passages_of

_PRINTED = 5  # complaints


def mentions(findings: Findings) -> pl.DataFrame:
    labels, request = findings.labels, findings.request
    joined = findings.mentions.join(findings.reviews, "row", maintain_order="left")
    verdict = [
        pl.col("prediction").replace_strict(dict(enumerate(labels)), return_dtype=pl.String),
        pl.col("confidence"),
        *(pl.col(f"p{index}").alias(f"p_{label}") for index, label in enumerate(labels)),
    ]
    product = pl.col("group").replace("", None)
    if findings.whole_reviews:
        score = pl.sum_horizontal(pl.col(f"p{i}") * v for i, v in enumerate(ordered_values(labels)))
        return joined.select(
            "row", *verdict, score=score, product=product, rating="rating", text="original"
        )
    parts = frozenset() if request.topics else request.model.task.parts
    return joined.select(
        pl.col("row", "aspect", "start", "end"),
        *verdict,
        "topic",
        pl.col("text").str.slice("at", pl.col("until") - pl.col("at")).alias("sentence"),
        *("opinion", "opinion_start", "opinion_end") * ("opinion" in parts),
        *("category",) * ("category" in parts),
        pl.col("^column$"),  # if the text is in several
        product=product,
        date="day" if findings.period_format else pl.col("date").replace("", None),
        rating=pl.col("stars").cast(int if _are_whole(findings.reviews["stars"]) else float),
    )


def _are_whole(numbers: pl.Series) -> bool:
    return (numbers == numbers.round()).all()


def summary(findings: Findings) -> pl.DataFrame:
    counts = {findings.labels[index]: pl.col(f"n{index}") for index in findings.order}
    if findings.is_polar:
        counts = dict.fromkeys(POLARITIES, pl.lit(0)) | counts
    named = {f"{name}_" if name in ("topic", "reviews") else name: n for name, n in counts.items()}
    return findings.counts.select("topic", "reviews", **named).cast({pl.UInt32: pl.Int64})


def changes(findings: Findings) -> pl.DataFrame:
    return findings.changes.drop("extra")


def skipped(findings: Findings) -> pl.DataFrame:
    schema = {"row": int, f"{findings.unit}_in_file": int, "reason": str}
    return pl.DataFrame(findings.skipped, schema, orient="row")


def sheet(findings: Findings, count: int) -> pl.DataFrame:
    """Drawn at random, so that a score on them holds for the file. The reviews take turns."""
    model, different = findings.request.model, findings.reviews["text"].unique(maintain_order=True)
    drawn = different.sample(min(2 * count, len(different)), shuffle=True, seed=0).to_list()
    if findings.whole_reviews:
        documents = judged(model, [Example(text) for text in drawn[:count]])
    else:
        cut = [pl.Series(passages_of(t)).shuffle(seed=i) for i, t in enumerate(drawn)]
        texts = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*cut))))
        documents = annotated(model, [*islice(texts, count)], findings.request.topics)
    parts = {"aspect"} if findings.request.topics else model.task.parts
    header = opinion_header(parts, offsets=False)
    return pl.DataFrame(
        [*opinion_rows(documents, header)], dict.fromkeys(header, str), orient="row"
    )


def overview(findings: Findings) -> str:
    """For the terminal."""
    total = len(findings.reviews)
    if findings.whole_reviews:
        return f"Judged {total:,} reviews."
    label = findings.labels[findings.order[0]]
    heading = "complaint" if findings.is_polar else f"most often {label}"
    rows = [[heading, "said as", "reviews", "share", "rated"]]
    for each in findings.complaints[:_PRINTED]:
        rated = "" if each.rated is None else f"{each.rated:+.1f}"
        figures = [f"{each.reviews:,}", f"{each.reviews / total:.1%}", rated]
        rows.append([each.topic[:30], ", ".join(each.phrases[:3])[:50], *figures])
    return table(filled_columns(rows), left=2) if rows[1:] else printable(f"No topic is {label}.")
