"""Aspect-based sentiment analysis with deep memory networks.

The functions import what they need when they run, so that `aspectum --help` answers at once.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aspectum.errors import AspectumError
from aspectum.pretrained import GENERAL, model_folder

if TYPE_CHECKING:
    from aspectum.experiment.api import TrainedRun
    from aspectum.models.base import Model, TopicWords
    from aspectum.reports.analysis import Analysis

__version__ = "0.3.0"
__all__ = ["AspectumError", "analyze", "load", "main", "register", "train"]


def load(folder: str | Path = GENERAL, *, device: str = "auto", bfloat16: bool = False) -> Model:
    """Open the ready model, or one saved by `aspectum train` or `aspectum export`.

    Args:
        folder: The model's folder, or `"general"`. A folder of that name is `"./general"`.
        device: `cpu`, `cuda`, `cuda:1` or `mps`. With `auto`, an encoder takes a working CUDA GPU
            and all other models the CPU.
        bfloat16: Lets an encoder round its products on a CPU, which is faster where the hardware
            has that type. On a GPU it always does.
    """
    from aspectum.models.store import load_model

    return load_model(model_folder(folder), str(device), bfloat16=bfloat16)


def analyze(
    reviews: Any,
    model: str | Path | Model = GENERAL,
    *,
    aspects: TopicWords | str | Path | None = None,
    by: str | None = None,
    date: str | None = None,
    date_format: str | None = None,
    columns: Mapping[str, str | list[str]] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    rating_scale: tuple[float, float] | None = None,
) -> Analysis:
    """Find what reviews praise and blame, as `aspectum analyze` does.

    Args:
        reviews: A pandas or Polars frame, or a file's path.
        model: As `load` takes it, or as it gives it.
        aspects: Your own topics: each one's words, or a file of them.
        by: The column whose values are compared. By default the products.
        date: The column of dates, if its name is unusual.
        date_format: Such as `"%d/%m/%Y"`.
        columns: The column for a role, as in `{"text": "comment", "rating": "stars"}`.
        encoding: Of the file.
        sheet: Of a workbook with several.
        rating_scale: The lowest and the highest rating, if the values leave it in doubt.

    Returns:
        The frames `mentions`, `summary` and `changes`: pandas' for a pandas frame, and else
        Polars'. `save(folder)` writes the command's files, and a notebook shows the report.
    """
    from aspectum.reports import analysis

    reading = {"columns": dict(columns or {}), "encoding": encoding, "sheet": sheet}
    scale = {"rating_scale": rating_scale}
    return analysis.analyze(reviews, model, aspects, reading | scale, by, date, date_format)


def train(
    *overrides: str,
    train: Any = None,
    dev: Any = None,
    test: Any = None,
    callbacks: Sequence[Any] = (),
    scheduler: Callable[[Any], Any] | None = None,
) -> TrainedRun:
    """Train, score and save one model, as `aspectum train` does.

    Args:
        overrides: Those of the command line, such as `"model=memnet"` and `"hops=3"`.
        train: A path, or a pandas or Polars frame with the columns that a file would have.
        dev: The same. Without it, the dev set is cut from `train`.
        test: The same.
        callbacks: Lightning's. Folds and a refit get copies of them.
        scheduler: A function from the optimiser to a learning-rate scheduler, which steps once an
            epoch, or to Lightning's dict for one.

    Returns:
        The run, with its `metrics`, `history`, `folder`, `checkpoint` and `model`.
    """
    from aspectum.experiment import api

    return api.train(overrides, {"train": train, "dev": dev, "test": test}, callbacks, scheduler)


def register(name: str, definition: type | None = None, *, settings: type | None = None) -> Any:
    """Add a class of your own. Without `definition`, this is a decorator.

    Args:
        name: What `model=` calls it, or `model.score=` if it is an attention score.
        definition: A torch module that is made by `Head(width, classes, settings)` and called as
            `head(states, batch)`; a subclass of `Attention`; or a subclass of `Model`.
        settings: The class of a model's settings, unless its `settings` argument is annotated.
            A head's extends `WordSettings`, `RecurrentSettings` or `EncoderSettings`, which
            chooses its backbone.
    """
    from aspectum.models import registry

    def add(definition: type) -> type:
        registry.register(name, definition, settings)
        return definition

    return add if definition is None else add(definition)


def main(arguments: Sequence[str] | None = None) -> int:
    """The `aspectum` command, for a script that registers its own models first.

    Args:
        arguments: By default the script's own.

    Returns:
        The exit code.
    """
    from aspectum.cli.main import main

    return main(arguments)
