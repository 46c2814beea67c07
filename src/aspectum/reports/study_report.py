"""The files of `aspectum report`."""

import base64
from collections.abc import Sequence
from pathlib import Path

from aspectum.pages import render
from aspectum.reports import study_tables as tables
from aspectum.reports.study import Study
from aspectum.reports.study_plots import draw_study


def write_report(studies: Sequence[Study], folder: Path) -> None:
    markdown, latex, sections = [f"# Results\n\n{tables.METHOD}\n"], [], []
    for number, study in enumerate(studies, 1):
        record = study.groups[0].runs[0].record
        summary = ", ".join(f"{size:,} {split}" for split, size in record.data.sizes.items())
        summary += f" {record.unit}."
        shown = [rows for rows in (tables.ranking(study), tables.comparisons(study)) if rows]
        plots = draw_study(study, folder, number)

        markdown.append(f"## {tables.markdown_text(study.title)}\n\n{summary}\n")
        markdown += map(tables.markdown, shown)
        markdown += [f"![]({p.name})\n\n{tables.markdown_text(text)}\n" for p, text in plots]
        latex += [tables.latex(rows, f"{study.title}: {summary}") for rows in shown]
        images = [(base64.b64encode(path.read_bytes()).decode(), text) for path, text in plots]
        sections.append((study.title, summary, shown, images))

    texts = {
        "report.md": "\n".join(markdown),
        "results.tex": "\n".join([f"% Needs \\usepackage{{booktabs}}.\n% {tables.METHOD}", *latex]),
        "report.html": render("report.html", method=tables.METHOD, sections=sections),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "results.csv").write_bytes(tables.results_csv(studies))
