"""One job's settings, checked before any data is read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from aspectum.data.dataset import DataSettings, Seed, sources
from aspectum.errors import AspectumError
from aspectum.models.base import Model
from aspectum.models.fit import TrainerSettings
from aspectum.models.neural.sequence.settings import TaggerSettings
from aspectum.models.store import model_class
from aspectum.settings import Settings, flatten, parse_settings
from aspectum.tracking.wandb_run import LoggerSettings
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
    trainer: TrainerSettings
    logger: LoggerSettings
    tagger: TaggerSettings | None = None  # finds the aspects that the model then judges
    reuse: str | None = None  # a saved model, to give the tagger to in place of a new one

    def __post_init__(self) -> None:
        if self.reuse and (self.folds or not self.tagger):
            raise ValueError("reuse= adds a tagger to a saved model, so it needs one, and no folds")


@dataclass(frozen=True)
class Job:
    config: dict[str, Any]  # resolved, as the run folder keeps it
    run: RunSettings
    model_name: str
    model_class: type[Model]
    model_settings: Any
    flat_model_settings: dict[str, Any]

    @property
    def teacher(self) -> str | None:
        return getattr(self.model_settings, "teacher", None)

    @property
    def inputs(self) -> list[Path]:
        """The user's files and models that it reads."""
        run, data = self.run, self.run.data
        names = [data.train, data.dev, data.test, data.exclude, run.vectors.path, run.reuse]
        names += [self.teacher, *sources(data, "extra"), *sources(data, "unlabelled")]
        return [Path(name).expanduser() for name in names if name]


def parse_job(config: dict[str, Any]) -> Job:
    shared = {key: config[key] for key in RunSettings.__struct_fields__ if key in config}
    run = parse_settings(shared, RunSettings, "The run")
    top_level = {key: value for key, value in config.items() if key not in {*shared, "model"}}
    nested = dict(config.get("model") or {})
    if not {"name", "kind"} <= nested.keys():
        raise AspectumError("The config needs a model with a name and a kind, as in model=memnet.")
    name, kind = str(nested.pop("name")), model_class(str(nested.pop("kind")))
    if twice := sorted(top_level.keys() & nested.keys()):  # one of the two would be ignored
        raise AspectumError(f"'{twice[0]}' is set both at the top level and under model.")
    settings = parse_settings(nested | top_level, kind.settings_type, f"model={name}")
    if run.folds and getattr(settings, "teacher", None):
        raise AspectumError("folds cannot go with a teacher, which has seen every fold's labels.")
    checked = msgspec.to_builtins(settings)  # so that 1 and 1.0 are one value
    flat = flatten({key: checked[key] for key in top_level})
    flat |= flatten({key: checked[key] for key in nested}, "model.")
    return Job(config, run, name, kind, settings, flat)
