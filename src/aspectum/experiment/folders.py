"""Where a job's run folder and model go. Nothing is replaced unasked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from aspectum.errors import AspectumError
from aspectum.experiment.job import Job
from aspectum.experiment.record import RECORD
from aspectum.files import is_taken
from aspectum.models.manifest import MANIFEST
from aspectum.outputs import OutputFolder

OUTPUTS, CHECKPOINTS = Path("outputs"), Path("checkpoints")


@dataclass(frozen=True)
class Folders:
    run: Path
    checkpoint: Path
    inputs: Sequence[Path]

    @property
    def outputs(self) -> tuple[OutputFolder, OutputFolder]:
        model = OutputFolder(self.checkpoint, "model", self.inputs)
        return model, OutputFolder(self.run, "run", self.inputs)

    @property
    def finished(self) -> bool:
        return (self.run / RECORD).is_file() and (self.checkpoint / MANIFEST).is_file()


def job_name(job: Job, fingerprint: str) -> str:
    hops = job.config.get("hops")
    parts = [job.model_name, job.run.data.name, hops and f"hops{hops}", f"seed{job.run.seed}"]
    return re.sub(r"[^\w.-]", "_", "-".join(filter(None, [*parts, fingerprint[:8]])))


def sweep_folders(job: Job, name: str, sweep: Path) -> Folders:
    """The name holds the job's fingerprint, so whatever is there is this same job's."""
    checkpoints = _chosen(job.run.checkpoint) or CHECKPOINTS / sweep.resolve().name
    if checkpoints.resolve() == sweep.resolve():
        return Folders(sweep / name, sweep / name / "model", job.inputs)
    return Folders(sweep / name, checkpoints / name, job.inputs)


def single_folders(job: Job, name: str) -> Folders:
    run, checkpoint = _chosen(job.run.run_dir), _chosen(job.run.checkpoint)
    for free in (name if number == 1 else f"{name}-{number}" for number in count(1)):
        if (run or not is_taken(OUTPUTS / free)) and (
            checkpoint or not is_taken(CHECKPOINTS / free)
        ):
            break
    folders = Folders(run or OUTPUTS / free, checkpoint or CHECKPOINTS / free, job.inputs)
    if folders.run.resolve().is_relative_to(folders.checkpoint.resolve()):
        raise AspectumError("run_dir must not be the checkpoint folder or lie inside it.")
    return folders


def check_chosen_folders(job: Job) -> None:
    run, checkpoint = _chosen(job.run.run_dir), _chosen(job.run.checkpoint)
    for key, folder in (("run_dir", run), ("checkpoint", checkpoint)):
        if folder is None:
            continue
        if Path.cwd().is_relative_to(folder.resolve()):
            raise AspectumError(f"{key}={folder} holds the current folder; choose one below it.")
        output = OutputFolder(folder, "run" if key == "run_dir" else "model", job.inputs)
        if output.was_filled and not job.run.overwrite:
            raise AspectumError(
                f"{key}={folder} already exists. Choose another folder, or add overwrite=true."
            )
        others = folder.is_dir() and {*folder.iterdir()} - {checkpoint, *folder.glob(".*.partial")}
        if others and not output.was_filled:
            raise AspectumError(f"{key}={folder} already holds other files; choose another folder.")
        output.check()


def _chosen(folder: str | None) -> Path | None:
    return Path(folder).expanduser() if folder else None
