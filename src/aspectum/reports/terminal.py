"""Short tables for the terminal."""

from collections.abc import Mapping, Sequence

from aspectum.errors import printable
from aspectum.evaluation.extraction import Extraction
from aspectum.evaluation.metrics import Scores
from aspectum.evaluation.overlap import FEW, Overlap
from aspectum.evaluation.robustness import Robustness


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"


def p_text(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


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
    finding = any(scores.intervals for scores in splits.values())
    rows = _finding_rows(splits) if finding else _accuracy_rows(splits)
    remarks = (_remark(name, scores.seen) for name, scores in splits.items())
    return "\n".join([table(filled_columns(rows)), *filter(None, remarks)])


def _finding_rows(splits: Mapping[str, Scores]) -> list[list[str]]:
    rows = [["", "true", "precision", "recall", "F1", "95% interval", "accuracy if given"]]
    rows[0] += ["unrepresentable", "texts seen"]
    for name, s in splits.items():
        interval = " - ".join(map(percent, (s.intervals or {})["f1"]))
        figures = [*map(percent, (s.precision, s.recall, s.f1)), interval, percent(s.accuracy)]
        rows.append(
            [name, f"{s.true_items:,}", *figures, f"{s.unrepresentable:,}", seen_text(s.seen)]
        )
    return rows


def breakdown_table(scores: Scores) -> str:
    rows = [["", "true", "precision", "recall", "F1"]]
    parts = {f"{name} alone": each for name, each in (scores.parts or {}).items()}
    for name, each in ((scores.subsets or {}) | parts).items():
        rows.append(
            [name, f"{each.support:,}", *map(percent, (each.precision, each.recall, each.f1))]
        )
    return table(rows)


def _accuracy_rows(splits: Mapping[str, Scores]) -> list[list[str]]:
    rows = [["", "examples", "accuracy", "95% interval", "macro-F1", "majority"]]
    rows[0] += ["aspects disagree", "calibration error", "seen"]
    for name, scores in splits.items():
        interval = " - ".join(map(percent, scores.accuracy_interval))
        figures = [percent(scores.accuracy), interval, percent(scores.macro_f1)]
        more = (scores.majority_accuracy, scores.disagreeing_accuracy, scores.calibration_error)
        rows.append(
            [name, f"{scores.examples:,}", *figures, *map(percent, more), seen_text(scores.seen)]
        )
    return rows


def seen_text(seen: Overlap | None) -> str:
    return "" if seen is None else str(seen)


def _remark(name: str, seen: Overlap | None) -> str:
    if seen and not seen.complete:
        remark = "a model saved by 0.2.0 or earlier took part, and kept no record of its texts."
    elif seen and seen.examples > FEW * seen.of:
        remark = f"the model saw {seen.examples:,} of these {seen.of:,} in training. "
        if seen.left_out:
            remark += f"The scores are the others'; with them it is {percent(seen.score_of_all)}."
        elif seen.score_of_unseen is None:
            remark += "The scores say nothing about new texts."
        else:
            unseen = percent(seen.score_of_unseen)
            remark += f"A published split is scored whole; without them it is {unseen}."
    else:
        return ""
    return printable(f"{name}: {remark}")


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
    return table(rows) + f"\nSeen in training: {arts.seen}" * (arts.seen is not None)


def extraction_table(splits: Mapping[str, Extraction]) -> str:
    rows = [["", "terms", "precision", "recall", "term F1", "with polarity", "texts seen"]]
    for name, each in splits.items():
        figures = (each.terms.precision, each.terms.recall, each.terms.f1, each.pairs.f1)
        rows.append([name, f"{each.terms.support:,}", *map(percent, figures), seen_text(each.seen)])
    return table(filled_columns(rows))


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
