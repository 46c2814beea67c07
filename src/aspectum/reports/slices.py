"""Two runs' scores on kinds of example."""

from collections.abc import Iterator, Set
from itertools import pairwise

import numpy as np
import polars as pl

from aspectum.data.splits import text_numbers
from aspectum.evaluation.matching import f1_shares
from aspectum.evaluation.significance import holm, paired_p_value
from aspectum.reports.pairing import FOUND, SIDES
from aspectum.text.clauses import NEGATION
from aspectum.text.topics import term_key

CONTRAST = ("but", "however", "although", "though", "whereas", "yet", "except", "despite")
_COLUMNS = ["slice", "examples", "score_a", "score_b", "only_a", "only_b", "p"]


def slice_scores(paired: pl.DataFrame, trained_on: Set[str] | None) -> pl.DataFrame:
    """Accuracy, or F1 for extractors. `trained_on` has the aspects' keys, if they are known."""
    rows = []
    for name, inside in _slices(paired, trained_on):
        if len(own := paired.filter(inside)):
            units = text_numbers(own["text"])
            a, b = (_shares(own, side, units) for side in SIDES)
            p = paired_p_value(a[None], b[None], np.arange(len(a)) if "true" in own else units)
            only = (own["right_a"] > own["right_b"]).sum(), (own["right_b"] > own["right_a"]).sum()
            size = own["true"].sum() if "true" in own else len(own)
            rows.append((name, size, a.mean(), b.mean(), *only, p))
    table = pl.DataFrame(rows, _COLUMNS, orient="row")
    return table.with_columns(p=pl.Series(holm(table["p"].to_list())))


def _shares(paired: pl.DataFrame, side: str, texts: np.ndarray) -> np.ndarray:
    """Numbers whose mean is the score: one for each example, or each text of an extractor."""
    if "true" not in paired:
        return paired[f"right_{side}"].to_numpy()
    true, found = paired["true"].to_numpy(), (paired[f"answer_{side}"] == FOUND).to_numpy()
    return f1_shares(
        np.stack([np.bincount(texts, each) for each in (true & found, found, true)], 1)
    )


def _slices(paired: pl.DataFrame, trained_on: Set[str] | None) -> Iterator[tuple[str, pl.Expr]]:
    yield "all", pl.col("text").is_not_null()
    text = pl.col("text").str.to_lowercase().str.replace_all("’", "'")
    words = text.str.count_matches(r"\S+")
    thirds = np.quantile(paired.select(words).to_series(), [1 / 3, 2 / 3, 1], method="lower")
    for low, high in pairwise(sorted({0, *thirds.tolist()})):
        yield f"{low + 1} to {high} words", words.is_between(low + 1, high)
    for name, pattern in (("negation", NEGATION.pattern), ("contrast", "|".join(CONTRAST))):
        has = text.str.contains(rf"\b(?:{pattern})\b")
        yield from ((f"with {name}", has), (f"without {name}", ~has))
    if "aspect" not in paired:
        return
    if "true" in paired:
        count = pl.col("aspect").filter("true").n_unique().over("text")
    else:
        count = pl.len().over("text")
    yield from (("1 aspect", count == 1), ("2 aspects", count == 2), ("3 or more", count > 2))
    if trained_on is not None:
        known = [each for each in paired["aspect"].drop_nulls() if term_key(each) in trained_on]
        seen = pl.col("aspect").is_in(known)
        yield from (("aspect seen in training", seen), ("aspect unseen in training", ~seen))
