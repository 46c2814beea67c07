"""`aspectum.train`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from aspectum.data.frames import read_frame
from aspectum.errors import AspectumError
from aspectum.experiment.composition import asks_for_sweep, compose, prepare
from aspectum.experiment.job import parse_job
from aspectum.experiment.overrides import first_value, quoted
from aspectum.experiment.runner import run_job
from aspectum.models.arguments import as_texts
from aspectum.models.base import Model


@dataclass(frozen=True, repr=False)
class TrainedRun:
    metrics: dict[str, Any]  # as in metrics.json
    history: list[dict[str, float]]  # each epoch's figures
    folder: Path
    checkpoint: Path
    model: Model

    def __repr__(self) -> str:
        return f"TrainedRun(folder={str(self.folder)!r}, checkpoint={str(self.checkpoint)!r})"


def train(
    given: Sequence[str],
    splits: dict[str, Any],
    callbacks: Sequence[Any],
    scheduler: Callable[[Any], Any] | None,
) -> TrainedRun:
    overrides, frames = as_texts(given, "overrides"), {}
    for split, source in splits.items():
        if isinstance(source, str | os.PathLike):
            overrides.append(f"data.{split}={quoted(os.fspath(source))}")
        elif source is not None:
            frames[split] = read_frame(source, split)
            overrides.append(f"data.{split}={quoted(frames[split].name)}")
    if len(overrides) > len(given):
        if first_value(overrides, "data") not in (None, "files"):
            raise AspectumError("train, dev and test take the place of data=; leave one out.")
        overrides.append("data=files")
    overrides = prepare(overrides)
    if asks_for_sweep(overrides):
        raise AspectumError(
            "This experiment is a sweep. Run it as a command, or loop over its jobs."
        )
    job = parse_job(compose(overrides))
    run, model = run_job(replace(job, frames=frames, callbacks=[*callbacks], scheduler=scheduler))
    assert model is not None
    metrics = msgspec.json.decode(msgspec.json.encode(run.metrics))
    return TrainedRun(metrics, run.record.history, run.folder, Path(run.record.checkpoint), model)
