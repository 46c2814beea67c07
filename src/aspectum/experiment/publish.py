"""A job's last step: writing its run folder and its model."""

import shutil
from dataclasses import replace
from pathlib import Path

from aspectum.evaluation.harness import Evaluation
from aspectum.experiment.folders import Folders
from aspectum.experiment.inputs import JobInputs
from aspectum.experiment.record import OPINIONS, PREDICTIONS, Run, write_run
from aspectum.models.base import Model
from aspectum.reports.predictions import write_evaluation, write_items
from aspectum.reports.search import search_table


def publish(
    inputs: JobInputs, run: Run, model: Model, test: Evaluation, folders: Folders, logs: Path
) -> None:
    """Neither folder changes until both are written."""
    model_output, run_output = folders.outputs
    with run_output.filling() as run_draft, model_output.filling() as model_draft:
        draft = replace(run, folder=run_draft)
        write_run(draft, inputs.job.config)
        write_evaluation(run_draft / PREDICTIONS, test, model.task)
        if test.items:
            write_items(run_draft / OPINIONS, test.items)
        if tried := run.record.details.get("search"):
            (run_draft / "search.csv").write_bytes(search_table(tried))
        if logs.is_dir():
            shutil.copytree(logs, run_draft, dirs_exist_ok=True)
        if inputs.alone if inputs.job.run.plots is None else inputs.job.run.plots:
            from aspectum.reports.run_plots import draw_run  # loads matplotlib

            draw_run(draft, test, model.word_views(inputs.data.train))
        model.save_without_vectors(model_draft)
