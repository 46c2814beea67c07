"""One job from end to end: its folders, its tracking, and publishing what it made."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from aspectum.evaluation.harness import Evaluation
from aspectum.experiment.folders import (
    Folders,
    check_chosen_folders,
    job_name,
    single_folders,
    sweep_folders,
)
from aspectum.experiment.job import Job
from aspectum.experiment.trial import Trial
from aspectum.files import cache_folder, digest
from aspectum.models.base import Model
from aspectum.reports.predictions import write_evaluation
from aspectum.reports.search import search_table
from aspectum.settings import flatten
from aspectum.tracking import record
from aspectum.tracking.record import Run
from aspectum.tracking.wandb_run import Tracker


class Result(NamedTuple):
    run: Run
    reused: bool  # an earlier launch of the sweep had finished it


def run_job(job: Job, sweep: Path | None = None) -> Result:
    """Run a job alone, or as part of the sweep that lives in the given folder."""
    if sweep is None:
        check_chosen_folders(job)
    trial = Trial(job, alone=sweep is None)
    name = job_name(job, trial.fingerprint)

    def choose_folders() -> Folders:
        return sweep_folders(job, name, sweep) if sweep else single_folders(job, name)

    if sweep is None:
        choose_folders().outputs[1].check()
    with _workspace(choose_folders().run.resolve().parent / f".{name}.partial") as workspace:
        folders = choose_folders()  # again: a twin of this job may have finished meanwhile
        if sweep and folders.finished and not job.run.overwrite:
            return Result(record.read_run(folders.run), reused=True)
        for output in folders.outputs:
            output.check()
        tracker, failed = Tracker(job.run.logger), True
        flat = flatten({key: value for key, value in job.config.items() if key != "logger"})
        tracker.start(name, sweep.resolve().name if sweep else None, flat, workspace.parent)
        try:
            run, model, test = trial.run(folders, workspace, tracker)
            _publish(trial, run, model, test, folders)
            tracker.log_result(run, test)
            failed = False
        finally:
            tracker.finish(failed=failed)
    return Result(run, reused=False)


@contextmanager
def _workspace(folder: Path) -> Iterator[Path]:
    """A folder that outlives a crash, so that the same job finds its last epoch there."""
    (locks := cache_folder() / "locks").mkdir(parents=True, exist_ok=True)
    with FileLock(locks / digest(str(folder))):
        folder.mkdir(parents=True, exist_ok=True)
        finished = False
        try:
            yield folder
            finished = True
        finally:
            if finished or not any(folder.iterdir()):
                shutil.rmtree(folder)


def _publish(trial: Trial, run: Run, model: Model, test: Evaluation, folders: Folders) -> None:
    """Neither folder changes until both are written."""
    model_output, run_output = folders.outputs
    with run_output.filling() as run_draft, model_output.filling() as model_draft:
        draft = replace(run, folder=run_draft)
        record.write_run(draft, trial.job.config)
        write_evaluation(draft.folder / record.PREDICTIONS, test)
        if tried := run.record.details.get("search"):
            (draft.folder / "search.csv").write_bytes(search_table(tried))
        if trial.alone if trial.job.run.plots is None else trial.job.run.plots:
            from aspectum.reports.run_plots import draw_run  # loads matplotlib

            draw_run(draft, test, model.word_views(trial.data.train))
        model.save_without_vectors(model_draft)
