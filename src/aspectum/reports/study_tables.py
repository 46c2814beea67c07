"""A study's conclusion and its tables."""

from collections.abc import Sequence
from typing import NamedTuple

from aspectum.evaluation.significance import LEVEL, Spread
from aspectum.reports.markup import Rows
from aspectum.reports.spreadsheet import csv_rows
from aspectum.reports.study import Comparison, Study, metric_name
from aspectum.reports.terminal import filled_columns, p_text, percent
from aspectum.settings import setting_text

SPREADS = {
    "interval": "the mean over seeds ± half of its 95% interval (Student's t)",
    "sd": "the mean ± the standard deviation over seeds",
    "none": "the mean over seeds",
}
_NAMED = 4  # rivals in a conclusion


class Score(NamedTuple):
    heading: str
    source: tuple[str, str]  # in metrics.json
    meaning: str = ""


_FOLDS = "over the folds of a cross-validation"
_FINDING = (  # for triplets, quads and categories
    Score("dev F1", ("dev", "f1")),
    Score("cv F1", ("cv", "f1"), _FOLDS),
    Score("test F1", ("test", "f1"), "an opinion is right only if all its parts are"),
    Score("test precision", ("test", "precision")),
    Score("test recall", ("test", "recall")),
    Score("accuracy if given", ("test", "accuracy"), "of the polarity, if told the true aspects"),
)
_SCORES = (
    Score("dev accuracy", ("dev", "accuracy")),
    Score("cv accuracy", ("cv", "accuracy"), _FOLDS),
    Score("test accuracy", ("test", "accuracy")),
    Score("test macro-F1", ("test", "macro_f1"), "the mean of the labels' F1, however rare one is"),
    Score(
        "aspects disagree",
        ("test", "disagreeing_accuracy"),
        "accuracy in the sentences whose aspects do not all have the same label",
    ),
    Score(
        "calibration error",
        ("test", "calibration_error"),
        "the mean gap between confidence and accuracy; lower is better",
    ),
    Score(
        "ARTS score",
        ("arts", "score"),
        "the share of test aspects that are right in every rewording of their sentence",
    ),
    Score("term F1", ("extraction.test", "terms.f1"), "of finding the aspects"),
    Score("with polarity", ("extraction.test", "pairs.f1"), "F1 of finding and judging them"),
)
_MEANINGS = {each.heading: each.meaning for each in (*_FINDING, *_SCORES)} | {
    "settings": "those in which the rows differ",
    "test seen": "test examples whose text the model saw in training",
    "p against first": f"below {LEVEL}, other sentences and seeds would hardly undo the difference",
}


def method(spread: str) -> str:
    return (
        f"Scores are percentages: {SPREADS[spread]}. A score without ± is of one seed. Runs are "
        "averaged only if they differ in nothing but the seed, and rows are ranked on dev. p comes "
        "from a paired t-test over the test sentences and the seeds together, with Holm's "
        "correction within each table. With one seed it speaks of other sentences alone, and no "
        "difference counts as significant."
    )


def with_margin(value: Spread | None, spread: str = "interval") -> str:
    width = value and {"interval": value.margin, "sd": value.deviation}.get(spread)
    return percent(value and value.mean) + f" ± {percent(width)}" * (width is not None)


def _p(comparison: Comparison) -> str:
    return p_text(comparison.p_value) + " (one seed)" * (not comparison.has_seeds)


def conclusion(study: Study) -> str:
    """Of the row that is best on dev, against the other models; or else against the other rows."""
    best = study.groups[0]
    rivals = [each for each in study.between_models if each.first is best] or study.against_best
    opening = f"On {study.title}, {best.name} {'is best on dev, and ' * bool(rivals)}scores"
    verdicts: dict[str, list[str]] = {}
    for each in rivals:
        side = "above" if best.mean("test") > each.second.mean("test") else "below"
        unsure = "not significantly different from"
        unsure = unsure if each.has_seeds else "with too few seeds to tell it from"
        verdict = f"significantly {side}" if each.is_significant else unsure
        verdicts.setdefault(verdict, []).append(each.second.name)
    clauses = "; ".join(f"{verdict} {_listed(names)}" for verdict, names in verdicts.items())
    score = f"{percent(best.mean('test'))} test {metric_name(best)}"
    return f"{opening} {score}{': ' * bool(clauses)}{clauses}."


def _listed(names: list[str]) -> str:
    if len(names) > _NAMED:
        names = [*names[: _NAMED - 1], f"{len(names) - _NAMED + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def ranking(study: Study, spread: str) -> Rows:
    shown = _FINDING if study.groups[0].metric == "f1" else _SCORES
    headings = [each.heading for each in shown]
    rows = [["model", "settings", "seeds", *headings, "test seen", "p against first"]]
    for group, p in zip(study.groups, ["", *map(_p, study.against_best)], strict=True):
        scores = [with_margin(group.spread(*each.source), spread) for each in shown]
        rows.append([group.model, group.differences, str(len(group.runs)), *scores, group.seen, p])
    return filled_columns(rows)


def glossary(rows: Rows) -> str:
    return " ".join(f"“{name}”: {_MEANINGS[name]}." for name in rows[0] if _MEANINGS.get(name))


def comparisons(study: Study) -> Rows:
    """Every pair of models, each with its best settings on dev. Empty if there is one model."""
    rows = [["first", "second", f"difference in test {metric_name(study.groups[0])}", "p"]]
    for each in study.between_models:
        difference = 100 * (each.first.mean("test") - each.second.mean("test"))
        rows.append([each.first.name, each.second.name, f"{difference:+z.1f}", _p(each)])
    return rows if rows[1:] else []


def results_csv(studies: Sequence[Study]) -> bytes:
    """Every group with all its settings, and its scores unrounded, as shares of 1."""
    keys = list(dict.fromkeys(k for study in studies for g in study.groups for k in g.settings))
    columns = dict.fromkeys(each.source for each in (*_SCORES, *_FINDING))
    parts = [
        f"{split}_{metric}_{part}".replace(".", "_")
        for split, metric in columns
        for part in ("mean", "sd", "ci95")
    ]
    rows = [["data", "model", "seeds", *parts, "p_against_first", "test_seen", *keys]]
    for study in studies:
        p_values = [None, *(each.p_value for each in study.against_best)]
        for group, p_value in zip(study.groups, p_values, strict=True):
            spreads = [group.spread(*which) or (None,) * 3 for which in columns]
            numbers = [*(number for each in spreads for number in each), p_value]
            rows.append(
                [study.title, group.model, str(len(group.runs))]
                + ["" if number is None else f"{number:.6g}" for number in numbers]
                + [group.seen]
                + [
                    setting_text(group.settings[key]) if key in group.settings else ""
                    for key in keys
                ]
            )
    return csv_rows(rows)
