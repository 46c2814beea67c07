"""A finished run's answers on its test set, read back."""

from pathlib import Path

import numpy as np
import polars as pl

from aspectum.errors import AspectumError
from aspectum.experiment.record import OPINIONS, PREDICTIONS, Run
from aspectum.reports.spreadsheet import UNGUARDED


def read_predictions(run: Run, *columns: str) -> pl.DataFrame:
    """As text. With no columns named, all of them."""
    table = _read(path := run.folder / PREDICTIONS, *map(pl.col, columns or "*"))
    if len(table) != run.metrics.test.examples:
        raise AspectumError(f"{path} is cut off: it lacks some of the test examples.")
    return table


def read_items(run: Run) -> pl.DataFrame:
    """An extractor's true and found items. One that it missed has no confidence."""
    items = _read(
        path := run.folder / OPINIONS,
        pl.exclude("document", "true", "confidence"),
        pl.col("document").cast(int),
        pl.col("true") == "true",
        pl.col("confidence").cast(float),
    )
    if items["true"].sum() != run.metrics.test.true_items or run.metrics.test.seen is None:
        raise AspectumError(f"{path} is cut off: it lacks some of the test items.")
    return items


def item_counts(run: Run) -> np.ndarray:
    """(texts, 3): how many of each test text's items are right, found and true."""
    items, seen = read_items(run), run.metrics.test.seen
    assert seen is not None
    true, found = items["true"].to_numpy(), items["confidence"].is_not_null().to_numpy()
    texts, size = items["document"].to_numpy(), seen.of - seen.examples * seen.left_out
    return np.stack([np.bincount(texts, each, size) for each in (true & found, found, true)], 1)


def _read(path: Path, *columns: pl.Expr) -> pl.DataFrame:
    try:
        table = pl.scan_csv(path.read_bytes(), infer_schema=False).select(columns)
        return table.with_columns(UNGUARDED).collect()
    except pl.exceptions.PolarsError as error:
        raise AspectumError(f"{path} is damaged: {str(error).splitlines()[0]}") from error
