"""One job from end to end: fit, evaluate, publish."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from aspectum.experiment.evaluate import evaluate
from aspectum.experiment.fit import fit
from aspectum.experiment.folders import (
    Folders,
    check_chosen_folders,
    job_name,
    single_folders,
    sweep_folders,
)
from aspectum.experiment.inputs import JobInputs
from aspectum.experiment.job import Job
from aspectum.experiment.loggers import Tracker
from aspectum.experiment.publish import publish
from aspectum.experiment.record import Run, read_run
from aspectum.files import cache_folder, digest
from aspectum.models.base import Model
from aspectum.settings import flatten


class Result(NamedTuple):
    run: Run
    model: Model | None  # None if an earlier launch of the sweep had finished the job


def run_job(job: Job, sweep: Path | None = None) -> Result:
    """Run a job alone, or as part of the sweep that lives in the given folder."""
    if sweep is None:
        check_chosen_folders(job)
    inputs = JobInputs(job, alone=sweep is None)
    name = job_name(job, inputs.fingerprint)

    def choose_folders() -> Folders:
        return sweep_folders(job, name, sweep) if sweep else single_folders(job, name)

    with _workspace(choose_folders().run.resolve().parent / f".{name}.partial") as workspace:
        folders = choose_folders()  # again: a twin of this job may have finished meanwhile
        if sweep and folders.finished and not job.run.overwrite:
            return Result(read_run(folders.run), None)
        for output in folders.outputs:
            output.check()
        tracker, failed = Tracker(job.run.logger, workspace / "logs", job.run.trainer), True
        flat = flatten({key: value for key, value in job.config.items() if key != "logger"})
        tracker.start(name, sweep.resolve().name if sweep else None, flat, workspace.parent)
        try:
            fitted = fit(inputs, workspace, tracker)
            run, test = evaluate(inputs, fitted, folders)
            tracker.log_scores(run)
            publish(inputs, run, fitted.model, test, folders, tracker.folder)
            tracker.upload(run, test)
            failed = False
        finally:
            tracker.finish(failed=failed)
    return Result(run, fitted.model)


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
