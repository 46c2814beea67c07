"""Short tables for the terminal."""

import re
from collections.abc import Mapping, Sequence

from aspectum.evaluation.extraction import Extraction
from aspectum.evaluation.metrics import Scores
from aspectum.evaluation.robustness import Robustness

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a file, unable to steer the terminal. Offsets into it stay valid."""
    return _CONTROL.sub(" ", text)


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def table(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """The first `left` columns are aligned left, the others right."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if index < left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def scores_table(splits: Mapping[str, Scores]) -> str:
    rows = [["", "examples", "accuracy", "95% interval", "macro-F1", "majority"]]
    rows[0] += ["aspects disagree", "calibration error"]
    for name, scores in splits.items():
        interval = " - ".join(map(percent, scores.accuracy_interval))
        figures = [percent(scores.accuracy), interval, percent(scores.macro_f1)]
        more = (scores.majority_accuracy, scores.disagreeing_accuracy, scores.calibration_error)
        rows.append([name, f"{scores.examples:,}", *figures, *map(percent, more)])
    return table(filled_columns(rows))


def filled_columns(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Without the columns that have only a heading."""
    filled = [column for column in zip(*rows, strict=True) if any(column[1:])]
    return [list(row) for row in zip(*filled, strict=True)]


def robustness_table(arts: Robustness) -> str:
    rows = [[f"ARTS score {percent(arts.score)}", "examples", "accuracy", "of their originals"]]
    for name, each in arts.variants.items():
        rows.append(
            [name, f"{each.examples:,}", *map(percent, (each.accuracy, each.source_accuracy))]
        )
    return table(rows)


def extraction_table(splits: Mapping[str, Extraction]) -> str:
    rows = [["", "terms", "precision", "recall", "term F1", "with polarity"]]
    for name, each in splits.items():
        figures = (each.terms.precision, each.terms.recall, each.terms.f1, each.pairs.f1)
        rows.append([name, f"{each.terms.support:,}", *map(percent, figures)])
    return table(rows)


def classes_table(scores: Scores) -> str:
    """Each label's scores, and its row of the confusion matrix."""
    rows = [["", "precision", "recall", "F1", *(f"as {label}" for label in scores.labels)]]
    for (label, each), confused in zip(scores.per_class.items(), scores.confusion, strict=True):
        rows.append(
            [label, *map(percent, (each.precision, each.recall, each.f1)), *map(str, confused)]
        )
    return table(rows)


def counts_line(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
