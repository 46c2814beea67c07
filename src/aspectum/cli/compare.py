"""`aspectum compare`."""

import logging
from argparse import Namespace
from pathlib import Path

from aspectum.errors import AspectumError, printable
from aspectum.experiment.record import RECORD, Run, find_runs, read_run
from aspectum.outputs import OutputFolder
from aspectum.reports.comparison import PAGE, RunComparison
from aspectum.reports.terminal import table

log = logging.getLogger(__name__)


def run(options: Namespace) -> int:
    runs = _one_run(options.run_a), _one_run(options.run_b)
    (output := OutputFolder(options.output, "comparison")).check()
    comparison = RunComparison(*runs)
    with output.filling() as draft:
        comparison.write(draft)
    for note in comparison.notes:
        log.info(note)
    for side, name in comparison.names().items():
        print(f"{side.upper()} is {printable(name)}")
    print(f"{comparison.conclusion()}\n\n{table(comparison.rows())}\n\n{options.output / PAGE}")
    return 0


def _one_run(folder: Path) -> Run:
    found = [folder] if (folder / RECORD).is_file() else find_runs(folder)
    if not found:
        raise AspectumError(f"There is no finished run in {folder}; give a run_dir, not a model.")
    if len(found) > 1:
        raise AspectumError(f"{folder} holds {len(found)} runs. Name one, such as {found[0]}.")
    return read_run(found[0])
