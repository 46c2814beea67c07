"""`aspectum report`."""

from argparse import Namespace

from aspectum.errors import AspectumError, printable
from aspectum.experiment.record import find_runs, read_run
from aspectum.outputs import OutputFolder
from aspectum.reports.markup import Rows
from aspectum.reports.paper_table import COLUMNS, paper_table
from aspectum.reports.study import build_studies
from aspectum.reports.study_report import write_report
from aspectum.reports.study_tables import conclusion, ranking
from aspectum.reports.terminal import table

_SHOWN = 10  # rows of each table in the terminal


def run(options: Namespace) -> int:
    columns = options.columns and [*dict.fromkeys(options.columns.replace(",", " ").split())]
    if unknown := [each for each in columns or () if each not in COLUMNS]:
        raise AspectumError(f"There is no column '{unknown[0]}'. Choose from {', '.join(COLUMNS)}.")
    folders = [folder for root in options.runs for folder in find_runs(root)]
    if not folders:
        raise AspectumError(f"There is no finished run in {', '.join(map(str, options.runs))}.")
    (output := OutputFolder(options.output, "report")).check()
    studies = build_studies(map(read_run, folders))
    paper = paper_table(studies, columns, options.spread, options.every_row)
    with output.filling() as draft:
        write_report(studies, paper, options.spread, draft)
    for study in studies:
        rows = ranking(study, options.spread)
        more = f"\n... and {len(rows) - 1 - _SHOWN} more" if len(rows) - 1 > _SHOWN else ""
        print(f"{printable(conclusion(study))}\n{_settings_last(rows[: _SHOWN + 1])}{more}\n")
    counted = sum(len(group.runs) for study in studies for group in study.groups)
    repeats = f" ({len(folders) - counted} repeats left out)" if counted < len(folders) else ""
    print(f"{counted:,} runs{repeats}: {options.output / 'report.html'}")
    return 0


def _settings_last(rows: Rows) -> str:
    """They may be long, and would push the scores off the screen."""
    if rows[0][1] != "settings":
        return table(rows)
    lines = table([[row[0], *row[2:]] for row in rows]).split("\n")
    width = max(map(len, lines))
    ends = (printable(row[1]) for row in rows)
    return "\n".join(f"{a:{width}}  {b}".rstrip() for a, b in zip(lines, ends, strict=True))
