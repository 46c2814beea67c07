"""Predictions as a table, or as `id;;label` answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from aspectum.data.labels import SIGNED_POLARITIES
from aspectum.evaluation.harness import Evaluation
from aspectum.reports.spreadsheet import csv_bytes, csv_rows, text_frame
from aspectum.tasks import Task

_SIGNS = {polarity: sign for sign, polarity in SIGNED_POLARITIES.items()}


def table_header(columns: Sequence[str], labels: Sequence[str], separator: str = ",") -> bytes:
    """An input column that has the name of one of ours is kept as `input_<name>`."""
    added = ["prediction", "confidence", *(f"p_{label}" for label in labels), "error"]
    kept = []
    for name in columns:
        taken = [*added, *columns] if name in added else []
        while name in taken:
            name = f"input_{name}"
        kept.append(name)
    return csv_rows([[*kept, *added]], separator)


def table_rows(
    rows: Sequence[Sequence[str]],
    probabilities: np.ndarray,
    errors: dict[int, str],
    labels: Sequence[str],
    separator: str = ",",
) -> bytes:
    """`probabilities` has a row for each of `rows`, of NaN for those in `errors`."""
    reasons = pl.repeat(None, len(rows), dtype=pl.String, eager=True).alias("error")
    chosen = pl.Series("prediction", labels).gather(probabilities.argmax(axis=1))
    if errors:
        reasons = reasons.scatter(list(errors), list(errors.values()))
        chosen = chosen.scatter(list(errors), None)
    numbers = [probabilities.max(axis=1), *probabilities.T]
    scores = [pl.Series(f"p{i}", each, nan_to_null=True) for i, each in enumerate(numbers)]
    return csv_bytes(text_frame(rows).with_columns(chosen, *scores, reasons), separator)


def answer_rows(
    ids: Sequence[str], probabilities: np.ndarray, errors: dict[int, str], labels: Sequence[str]
) -> bytes:
    answers = [_SIGNS[label] for label in labels] if _SIGNS.keys() >= {*labels} else labels
    lines = (
        f"{id_};;{f'error: {errors[index]}' if index in errors else answers[choice]}"
        for index, (id_, choice) in enumerate(
            zip(ids, probabilities.argmax(1).tolist(), strict=True)
        )
    )
    return "".join(f"{' '.join(line.splitlines())}\n" for line in lines).encode()


def write_evaluation(path: Path, evaluation: Evaluation, task: Task) -> None:
    """A labelled split's predictions, as a plain table that Aspectum can read again."""
    rows, labels = [task.columns(each) for each in evaluation.examples], evaluation.scores.labels
    body = table_rows([[*row.values()] for row in rows], evaluation.probabilities, {}, labels)
    path.write_bytes(table_header([*rows[0]], labels) + body)


def write_items(path: Path, items: list[dict[str, Any]]) -> None:
    frame = pl.DataFrame(items, infer_schema_length=None)
    path.write_bytes(csv_rows([frame.columns]) + csv_bytes(frame))
