"""A study's tables, and their Markdown, LaTeX and CSV forms."""

import re
from collections.abc import Sequence

from aspectum.errors import printable
from aspectum.evaluation.significance import Spread
from aspectum.reports.spreadsheet import csv_rows
from aspectum.reports.study import Study, metric_name
from aspectum.reports.terminal import filled_columns, percent
from aspectum.settings import setting_text

Rows = list[list[str]]  # the header first

METHOD = (
    "Scores are percentages: the mean over seeds ± half of its 95% interval (Student's t). "
    "Rows are ranked by dev accuracy, or F1 where opinions are to be found. p comes from a paired "
    "t-test over the test sentences, on that score averaged over seeds, with Holm's correction "
    "within each table. Runs are averaged "
    "only if they differ in nothing but the seed. Test seen counts the test examples whose "
    "text a model saw in training."
)

_FINDING = {  # for triplets, quads and categories
    "dev F1": ("dev", "f1"),
    "cv F1": ("cv", "f1"),
    "test F1": ("test", "f1"),
    "test precision": ("test", "precision"),
    "test recall": ("test", "recall"),
    "accuracy if given": ("test", "accuracy"),
}
_SCORES = {
    "dev accuracy": ("dev", "accuracy"),
    "cv accuracy": ("cv", "accuracy"),
    "test accuracy": ("test", "accuracy"),
    "test macro-F1": ("test", "macro_f1"),
    "aspects disagree": ("test", "disagreeing_accuracy"),
    "calibration error": ("test", "calibration_error"),
    "ARTS score": ("arts", "score"),
    "term F1": ("extraction.test", "terms.f1"),
    "with polarity": ("extraction.test", "pairs.f1"),
}
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
    | {"[": "{[}", "*": "{*}"}  # after a row's \\ they would be read as its option
)


def with_margin(value: Spread | None) -> str:
    if value is None or value.margin is None:
        return percent(value.mean if value else None)
    return f"{percent(value.mean)} ± {percent(value.margin)}"


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def ranking(study: Study) -> Rows:
    shown = _FINDING if study.groups[0].metric == "f1" else _SCORES
    rows = [["model", "settings", "seeds", *shown, "test seen", "p against first"]]
    p_values = ["", *(_p(each.p_value) for each in study.against_best)]
    for group, p_value in zip(study.groups, p_values, strict=True):
        scores = [with_margin(group.spread(*which)) for which in shown.values()]
        rows.append([group.model, group.label, str(len(group.runs)), *scores, group.seen, p_value])
    return filled_columns(rows)


def comparisons(study: Study) -> Rows:
    """Every pair of models, each with its best settings on dev. Empty if there is one model."""
    rows = [
        [
            first.name,
            second.name,
            f"{100 * (first.mean('test') - second.mean('test')):+z.1f}",
            _p(p),
        ]
        for first, second, p in study.between_models
    ]
    return (
        [["first", "second", f"difference in test {metric_name(study.groups[0])}", "p"], *rows]
        if rows
        else []
    )


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&#~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def markdown(rows: Rows) -> str:
    lines = [[markdown_text(cell) for cell in row] for row in rows]
    lines.insert(1, ["---"] * len(rows[0]))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex(rows: Rows, caption: str) -> str:
    head, *body = (" & ".join(printable(c).translate(_LATEX) for c in row) + r" \\" for row in rows)
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{printable(caption).translate(_LATEX)}}}",
            rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            "\\end{table}\n",
        ]
    )


def results_csv(studies: Sequence[Study]) -> bytes:
    """Every group with all its settings, and its scores unrounded, as shares of 1."""
    keys = list(dict.fromkeys(k for study in studies for g in study.groups for k in g.settings))
    columns = dict.fromkeys([*_SCORES.values(), *_FINDING.values()])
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
