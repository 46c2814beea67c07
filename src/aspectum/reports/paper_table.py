"""The table that papers print: models down, data sets across."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from aspectum.errors import AspectumError
from aspectum.evaluation.significance import LEVEL
from aspectum.reports.markup import Bold, Rows, latex
from aspectum.reports.study import Group, Study
from aspectum.reports.study_tables import SPREADS, with_margin

COLUMNS = {  # a heading, and where metrics.json has the figure
    "accuracy": ("Accuracy", "test", "accuracy"),
    "macro_f1": ("Macro-F1", "test", "macro_f1"),
    "precision": ("Precision", "test", "precision"),
    "recall": ("Recall", "test", "recall"),
    "f1": ("F1", "test", "f1"),
    "term_f1": ("Term F1", "extraction.test", "terms.f1"),
    "pair_f1": ("Pair F1", "extraction.test", "pairs.f1"),
    "arts": ("ARTS", "arts", "score"),
}
# What a row had beside its training file is never averaged or chosen away.
_AIDS = {"model.teacher": "distilled", "data.extra": "extra data", "init": "trained on"}
_AIDS |= {"refit": "with dev"}


class PaperTable(NamedTuple):
    rows: Rows
    spans: dict[str, int]  # each data set's number of columns
    caption: str

    def latex(self) -> str:
        columns = "l" + "c" * sum(self.spans.values())
        return latex(self.rows, self.caption, "results", columns, self.spans)

    def flat(self) -> Rows:
        """With the data set in each column's heading."""
        titles = [title for title, width in self.spans.items() for _ in range(width)]
        corner, *headings = self.rows[0]
        return [[corner, *map("{}: {}".format, titles, headings, strict=True)], *self.rows[1:]]


def paper_table(
    studies: Sequence[Study], columns: Sequence[str] | None, spread: str, every_row: bool
) -> PaperTable:
    chosen = [{_name(g, every_row): g for g in reversed(study.groups)} for study in studies]
    names = [name for own in chosen for name in sorted(own, key=lambda n: own[n].mean("dev"))]
    rows = [["Model"], *([name] for name in dict.fromkeys(names))]
    spans: dict[str, int] = {}
    for study, groups in zip(studies, chosen, strict=True):
        for column in _columns(study, groups, columns, spread):
            spans[study.title] = spans.get(study.title, 0) + 1
            for row in rows:
                row.append(column.get(row[0], "--"))
    if not spans:
        raise AspectumError(f"None of these runs has the score {' or '.join(columns or ())}.")
    counts = sorted({len(group.runs) for own in chosen for group in own.values()})
    seeds = " to ".join(map(str, dict.fromkeys([counts[0], counts[-1]])))
    caption = f"Test scores (%): {SPREADS[spread]}. Seeds: {seeds}. The best is in bold."
    if any(len(own) < len(study.groups) for own, study in zip(chosen, studies, strict=True)):
        caption += " Each model has its best settings on dev."
    if any("†" in cell for row in rows for cell in row[1:]):
        caption += f" † marks a score below the best over sentences and seeds (p < {LEVEL}, Holm)."
    return PaperTable(rows, spans, caption)


def _name(group: Group, every_row: bool) -> str:
    if every_row:
        return group.name
    encoder = group.settings.get("model.encoder", "").rpartition("/")[2]
    aids = [name for key, name in _AIDS.items() if group.settings.get(key)]
    return ", ".join(filter(None, [group.model, encoder, *aids]))


def _columns(
    study: Study, groups: dict[str, Group], wanted: Sequence[str] | None, spread: str
) -> Iterator[dict[str, str]]:
    """Each one's cells by the names of their rows."""
    metric = study.groups[0].metric
    usual = ["f1"] if metric == "f1" else ["accuracy", "macro_f1", "term_f1", "pair_f1"]
    for key in wanted or usual:
        heading, *source = COLUMNS[key]
        values = {name: v for name, g in groups.items() if (v := g.spread(*source))}
        if not values:
            continue
        top = max(round(100 * each.mean, 1) for each in values.values())
        beaten, cells = _beaten(study, groups) if key == metric else set(), {}
        for name, value in values.items():
            cell = with_margin(value, spread) + "†" * (name in beaten)
            cells[name] = Bold(cell) if round(100 * value.mean, 1) == top else cell
        yield {"Model": heading} | cells


def _beaten(study: Study, groups: dict[str, Group]) -> set[str]:
    """The best is picked by its test score, so p is corrected for every pair."""
    ranked = sorted(groups, key=lambda name: -groups[name].mean("test"))
    tested = study.compare([*combinations(map(groups.__getitem__, ranked), 2)])
    return {name for name, each in zip(ranked[1:], tested, strict=False) if each.is_significant}
