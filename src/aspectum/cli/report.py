"""`aspectum report`."""

from argparse import Namespace

from aspectum.errors import AspectumError, printable
from aspectum.experiment.record import find_runs, read_run
from aspectum.outputs import OutputFolder
from aspectum.reports.study import build_studies
from aspectum.reports.study_report import write_report
from aspectum.reports.study_tables import ranking
from aspectum.reports.terminal import table

_SHOWN = 10  # rows of each table in the terminal


def run(options: Namespace) -> int:
    folders = [folder for root in options.runs for folder in find_runs(root)]
    if not folders:
        raise AspectumError(f"There is no finished run in {', '.join(map(str, options.runs))}.")
    (output := OutputFolder(options.output, "report")).check()
    studies = build_studies(map(read_run, folders))
    with output.filling() as draft:
        write_report(studies, draft)
    for study in studies:
        rows = ranking(study)
        more = f"\n... and {len(rows) - 1 - _SHOWN} more" if len(rows) - 1 > _SHOWN else ""
        print(f"{printable(study.title)}\n{table(rows[: _SHOWN + 1], left=2)}{more}\n")
    counted = sum(len(group.runs) for study in studies for group in study.groups)
    repeats = f" ({len(folders) - counted} repeats left out)" if counted < len(folders) else ""
    print(f"{counted:,} runs{repeats}: {options.output / 'report.html'}")
    return 0
