"""Sweeps. Hydra launches the jobs, and each ends in an outcome, never in an exception."""

import logging
import runpy
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Literal

import msgspec
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from aspectum.errors import AspectumError, describe
from aspectum.experiment import overrides as syntax
from aspectum.experiment.composition import resolved, run_hydra
from aspectum.experiment.job import parse_job
from aspectum.experiment.record import Metrics
from aspectum.experiment.runner import run_job
from aspectum.files import draft_folder, read_json, write_json
from aspectum.models.registry import registered
from aspectum.outputs import check_folder

log = logging.getLogger(__name__)


class Outcome(msgspec.Struct):
    number: int  # from 1
    overrides: list[str]
    folder: str  # the sweep's
    status: Literal["done", "done earlier", "failed"] = "failed"
    metrics: Metrics | None = None
    error: str = ""


def run_sweep(overrides: list[str], start_process: Callable[[], None]) -> list[Outcome]:
    """A launcher may put a job in a new process, which calls `start_process` first."""
    overrides = syntax.for_sweep(overrides)
    given = syntax.first_value(overrides, "hydra.sweep.dir") or "."
    check_folder(folder := Path("." if "${" in given else given))
    modules = {name: sys.modules.get(each.__module__) for name, each in registered.items()}
    files = {name: getattr(module, "__file__", None) for name, module in modules.items()}

    # Hydra keeps what the jobs return to itself, so they leave their outcomes in a folder.
    with draft_folder(folder, inside=True) as outcomes:

        def job(config: DictConfig) -> float:
            start_process()
            return _run_job(config, outcomes, files)

        try:
            run_hydra(job, ["--multirun", *overrides])
        except RuntimeError as error:
            if not isinstance(error, BrokenExecutor) and "submitit" not in type(error).__module__:
                raise
            raise AspectumError(
                f"A job's process died ({str(error).splitlines()[0]}). Finished jobs are kept; "
                "run the same command again for the rest."
            ) from error
        found = (read_json(path, Outcome) for path in outcomes.iterdir())
        return sorted(found, key=lambda outcome: outcome.number)


def _run_job(config: DictConfig, outcomes: Path, files: dict[str, str | None]) -> float:
    """Gives a sweeper such as Optuna a dev score, or one minus that if it minimises."""
    launch, score = HydraConfig.get(), 0.0
    outcome = Outcome(launch.job.num + 1, list(launch.overrides.task), launch.sweep.dir)
    try:
        for name, file in files.items():
            if file and name not in registered:  # in a new process, the user's file registers anew
                runpy.run_path(file)
        job = parse_job(resolved(config))
        run, model = run_job(job, Path(outcome.folder))
    except (AspectumError, OSError) as error:
        outcome.error = describe(error)
    except Exception as error:  # noqa: BLE001 (a bug in one job must not stop the others)
        traceback.print_exc()
        outcome.error = repr(error)
    else:
        outcome.status, outcome.metrics = "done" if model else "done earlier", run.metrics
        dev = run.metrics.dev
        score = getattr(dev, job.run.monitor or "", None) or dev.headline
    log.info("Job %d: %s", outcome.number, outcome.error or outcome.status)
    write_json(outcomes / f"{outcome.number}.json", outcome)
    direction = launch.sweeper.get("direction", "")
    return 1 - score if getattr(direction, "name", direction) == "minimize" else score
