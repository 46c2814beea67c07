"""The files of `aspectum report`."""

import base64
from collections.abc import Sequence
from pathlib import Path

from aspectum.pages import render
from aspectum.reports import study_tables as tables
from aspectum.reports.markup import latex, markdown, markdown_text
from aspectum.reports.paper_table import PaperTable
from aspectum.reports.study import Study
from aspectum.reports.study_plots import draw_study

_PACKAGE = r"% Needs \usepackage{booktabs}."
_WRAPPED = ("settings", "first", "second")  # columns that may be long


def write_report(studies: Sequence[Study], paper: PaperTable, spread: str, folder: Path) -> None:
    method, conclusions = tables.method(spread), [*map(tables.conclusion, studies)]
    text = ["# Results\n", *(f"{markdown_text(each)}\n" for each in conclusions)]
    text += [markdown(paper.flat()), f"{markdown_text(paper.caption)}\n", f"{method}\n"]
    typeset, sections = [_PACKAGE, f"% {method}"], []
    for number, study in enumerate(studies, 1):
        record = study.groups[0].runs[0].record
        summary = ", ".join(f"{size:,} {split}" for split, size in record.data.sizes.items())
        summary += f" {record.unit}."
        both = {"ranking": tables.ranking(study, spread), "pairs": tables.comparisons(study)}
        shown = {name: (rows, tables.glossary(rows)) for name, rows in both.items() if rows}
        plots = draw_study(study, folder, number)

        text.append(f"## {markdown_text(study.title)}\n\n{summary}\n")
        for name, (rows, terms) in shown.items():
            text += filter(None, [markdown(rows), terms and f"{markdown_text(terms)}\n"])
            columns = "".join("p{11em}" if each in _WRAPPED else "l" for each in rows[0])
            caption = f"{study.title}: {summary} {terms}".strip()
            typeset.append(latex(rows, caption, f"{name}-{number}", columns))
        text += [f"![]({path.name})\n\n{markdown_text(caption)}\n" for path, caption in plots]
        images = [(base64.b64encode(p.read_bytes()).decode(), caption) for p, caption in plots]
        sections.append((study.title, summary, shown.values(), images))

    parts = {"conclusions": conclusions, "paper": paper, "method": method, "sections": sections}
    files = {
        "report.md": "\n".join(text),
        "results.tex": "\n".join(typeset),
        "table.tex": f"{_PACKAGE}\n{paper.latex()}",
        "report.html": render("report.html", wrapped=_WRAPPED, **parts),
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    (folder / "results.csv").write_bytes(tables.results_csv(studies))
