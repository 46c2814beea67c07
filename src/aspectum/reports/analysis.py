"""An analysis as frames and as files."""

import html
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import aspectum
from aspectum.analysis.findings import Findings, Request
from aspectum.data.frames import read_frame
from aspectum.data.readers import open_table
from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError
from aspectum.files import write_json
from aspectum.models.base import Model
from aspectum.outputs import OutputFolder
from aspectum.reports import analysis_tables as tables
from aspectum.reports.analysis_page import page
from aspectum.reports.spreadsheet import write_csv
from aspectum.settings import parse_settings
from aspectum.text.topics import Topics, read_topics

PAGE, SKIPPED, SHEET = "report.html", "skipped.csv", "to_label.csv"
_NOTEBOOK_BYTES = 3_000_000


def file_names(model: Model, to_label: int | None) -> list[str]:
    own = ["aspects.csv", "summary.csv"] if model.task.takes_aspects else ["predictions.csv"]
    return [*own, PAGE, SKIPPED, "changes.csv", "columns.json", *[SHEET] * bool(to_label)]


class Analysis:
    """What `aspectum.analyze` returns."""

    def __init__(self, findings: Findings, inputs: Sequence[Path], *, pandas: bool = False) -> None:
        self._findings, self._inputs, self._pandas = findings, inputs, pandas

    @cached_property
    def mentions(self) -> Any:
        """A row for each opinion, as in aspects.csv; or for each whole review."""
        return self._frame(tables.mentions(self._findings))

    @cached_property
    def summary(self) -> Any:
        """A row for each topic, with its numbers of reviews. Most complaints first."""
        return self._frame(tables.summary(self._findings))

    @cached_property
    def changes(self) -> Any:
        """A row for each share of complaints that rose or fell. The worst first."""
        return self._frame(tables.changes(self._findings))

    def save(self, folder: str | Path, *, to_label: int | None = None) -> None:
        """Write the report and its tables.

        Args:
            folder: It may hold an earlier analysis, which is replaced.
            to_label: Also write this many texts with the model's answers, for you to correct.
        """
        findings, folder = self._findings, Path(folder).expanduser()
        names = file_names(findings.request.model, to_label)
        # Only a first analysis is worth writing for its list of skipped rows alone.
        if findings.reviews.is_empty() and (folder / PAGE).exists():
            _, number, reason = findings.skipped[0]
            why = f"{findings.unit} {number}: {reason}"
            raise AspectumError(f"{findings.file} has no review that can be read; {why}.")
        (output := OutputFolder(folder, "analysis", self._inputs)).check(names)
        with output.filling() as draft:
            write_csv(draft / names[0], tables.mentions(findings))
            if not findings.whole_reviews:
                write_csv(draft / "summary.csv", tables.summary(findings))
            write_csv(draft / "changes.csv", tables.changes(findings))
            write_csv(draft / SKIPPED, tables.skipped(findings))
            if to_label:
                write_csv(draft / SHEET, tables.sheet(findings, to_label))
            write_json(draft / "columns.json", findings.roles)
            (draft / PAGE).write_text(page(findings), encoding="utf-8")

    def _repr_html_(self) -> str:
        content = html.escape(page(self._findings, _NOTEBOOK_BYTES))
        frame = 'title="Report" sandbox="allow-scripts" style="width:100%;height:44rem;border:0"'
        return f'<iframe {frame} srcdoc="{content}"></iframe>'

    def __repr__(self) -> str:
        return tables.overview(self._findings)

    def _frame(self, table: Any) -> Any:
        if not self._pandas:
            return table
        import pandas

        return pandas.DataFrame({column.name: column.to_numpy() for column in table})


def analyze(
    reviews: Any,
    model: str | Path | Model,
    aspects: Any,
    reading: dict[str, Any],
    by: str | None,
    date: str | None,
    date_format: str | None,
) -> Analysis:
    files = [Path(each).expanduser() for each in (reviews, aspects) if isinstance(each, str | Path)]
    if isinstance(aspects, str | Path):
        topics: Topics | None = read_topics(files[-1])
    else:
        topics = None if aspects is None else Topics(aspects)
    opened = model if isinstance(model, Model) else aspectum.load(model)
    name = opened.kind.name if isinstance(model, Model) else Path(model).resolve().name
    options = parse_settings(reading, ReadOptions, "aspectum.analyze")
    request = Request(opened, name, options, topics, by, date, date_format)
    is_file = isinstance(reviews, str | Path)
    source = files[0] if is_file else read_frame(reviews, "reviews", keeps_blanks=True)
    with open_table(source, options, lenient=True) as table:
        findings = Findings(table, request)
    return Analysis(findings, files, pandas=hasattr(reviews, "itertuples"))
