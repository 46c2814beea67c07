"""One job's settings, checked before any data is read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from aspectum.data.dataset import DataSettings, Seed, sources
from aspectum.data.frames import Frame
from aspectum.errors import AspectumError
from aspectum.experiment.loggers import LoggerSettings
from aspectum.models.registry import Kind, kind_named
from aspectum.networks.settings import TaggerSettings
from aspectum.pretrained import model_folder
from aspectum.settings import Settings, flatten, parse_settings
from aspectum.tasks import TASKS, Task
from aspectum.training.options import Monitor
from aspectum.vectors.cache import VectorSource


class RunSettings(Settings, frozen=True):
    """The top-level keys that every model has. All other keys belong to the model."""

    seed: Seed
    folds: Annotated[int, msgspec.Meta(ge=2, le=100)] | None
    run_dir: str | None
    checkpoint: str | None
    overwrite: bool
    plots: bool | None
    data: DataSettings
    vectors: VectorSource
    trainer: dict[str, Any]
    logger: LoggerSettings
    task: str | None = None
    monitor: Monitor | None = None
    refit: bool = False
    init: str | None = None
    callbacks: dict[str, dict[str, Any] | None] = {}  # noqa: RUF012 (msgspec copies it)
    scheduler: dict[str, Any] | None = None
    tagger: TaggerSettings | None = None  # finds the aspects that the model then judges
    reuse: str | None = None  # a saved model, to give the tagger to in place of a new one

    def __post_init__(self) -> None:
        if self.reuse and (self.folds or self.refit or self.init or not self.tagger):
            raise ValueError(
                "reuse= adds a tagger to a saved model: it needs one, and no folds, refit or init"
            )
        if self.task not in (None, *TASKS):
            raise ValueError(f"there is no task={self.task}; choose from {', '.join(TASKS)}")
        if self.task and (self.task == "terms") != bool(self.tagger):
            raise ValueError("task=terms needs a tagger=, and no other task has one")


@dataclass(frozen=True)
class Job:
    config: dict[str, Any]  # resolved, as the run folder keeps it
    run: RunSettings
    model_name: str
    kind: Kind
    model_settings: Any
    flat_model_settings: dict[str, Any]
    # What only a Python program can give.
    frames: Mapping[str, Frame] = field(default_factory=dict)
    callbacks: Sequence[Any] = ()
    scheduler: Callable[[Any], Any] | None = None

    @property
    def task(self) -> Task | None:
        """None if the data is to decide, by having aspects or not."""
        name = self.run.task or ("terms" if self.run.tagger else None)
        possible = self.kind.model_class.tasks
        if name and ("polarity" if name == "terms" else name) not in possible:
            raise AspectumError(
                f"model={self.model_name} cannot learn task={name}, only {' and '.join(possible)}."
            )
        return TASKS[name or possible[0]] if name or "review" not in possible else None

    @property
    def teacher(self) -> str | None:
        return getattr(self.model_settings, "teacher", None)

    @property
    def inputs(self) -> list[Path]:
        """The user's files and models that it reads."""
        run, data = self.run, self.run.data
        names = [data.train, data.dev, data.test, data.exclude, run.vectors.path, run.reuse]
        names += [*sources(data, "extra"), *sources(data, "unlabelled")]
        models = [model_folder(name) for name in (run.init, self.teacher) if name]
        return models + [Path(name).expanduser() for name in names if name]


def parse_job(config: dict[str, Any]) -> Job:
    shared = {key: config[key] for key in RunSettings.__struct_fields__ if key in config}
    run = parse_settings(shared, RunSettings, "The run")
    top_level = {key: value for key, value in config.items() if key not in {*shared, "model"}}
    nested = dict(config.get("model") or {})
    if not {"name", "kind"} <= nested.keys():
        raise AspectumError("The config needs a model with a name and a kind, as in model=memnet.")
    name, kind = str(nested.pop("name")), kind_named(str(nested.pop("kind")))
    if twice := sorted(top_level.keys() & nested.keys()):  # one of the two would be ignored
        raise AspectumError(f"'{twice[0]}' is set both at the top level and under model.")
    settings = parse_settings(nested | top_level, kind.settings_type, f"model={name}")
    _refuse_unused(settings, f"model={name}")
    _refuse_unused(run.tagger, "The tagger")
    if run.folds and getattr(settings, "teacher", None):
        raise AspectumError("folds cannot go with a teacher, which has seen every fold's labels.")
    checked = msgspec.to_builtins(settings)  # so that 1 and 1.0 are one value
    flat = flatten({key: checked[key] for key in top_level})
    flat |= flatten({key: checked[key] for key in nested}, "model.")
    return Job(config, run, name, kind, settings, flat)


def _refuse_unused(settings: Any, owner: str) -> None:
    for name in getattr(settings, "unused", ()):
        if getattr(settings, name) != getattr(type(settings)(), name):
            raise AspectumError(f"{owner} has no use for the setting '{name}'.")
