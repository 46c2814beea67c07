"""Command-line overrides on their way into Hydra, and Hydra's errors on their way out."""

import re
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import MissingConfigException, OverrideParseException
from omegaconf.errors import ConfigAttributeError, ConfigKeyError

from aspectum.errors import AspectumError
from aspectum.experiment.choices import GROUPS
from aspectum.files import digest

_LIST = re.compile(r"[\w.]+(,[\w.]+)+")
_PATHS: tuple[str, ...] = (
    "run_dir",
    "checkpoint",
    "data.train",
    "data.dev",
    "data.test",
    "vectors.path",
)
_PATHS += (
    "data.exclude",
    "data.extra",
    "data.unlabelled",
    "model.teacher",
    "model.encoder",
    "tagger.encoder",
    "reuse",
    "init",
)
_NOT_IN_SWEEP_NAME = ("hydra", "logger.", "checkpoint", "overwrite", "plots")


def prepare(overrides: list[str], config_dir: Path | None) -> list[str]:
    prepared = [_with_literal_path(override) for override in overrides]
    if emptied := [group for group in GROUPS if _values(prepared).get(group) == "null"]:
        raise AspectumError(f"{emptied[0]}=null is no choice. To drop one, write '~{emptied[0]}'.")
    if run_dir := _values(prepared).get("hydra.run.dir"):
        prepared.insert(0, f"run_dir={run_dir}")
    if _values(prepared).get("task") == "terms" and not {"tagger", "experiment", "init"} & {
        *_values(prepared)
    }:
        prepared.insert(0, "tagger=words")
    if config_dir:
        if not config_dir.is_dir():
            raise AspectumError(f"--config-dir {config_dir} is not a folder.")
        prepared.append(f"hydra.searchpath=[{quoted(f'file://{config_dir.absolute()}')}]")
    return prepared


def for_sweep(overrides: list[str]) -> list[str]:
    values = _values(overrides)
    # Hydra checks the other overrides against a group's default unless it is given one choice.
    firsts = [
        f"{g}={values[g].partition(',')[0]}" for g in GROUPS if _LIST.fullmatch(values.get(g, ""))
    ]
    overrides = firsts + overrides
    if values.get("hydra/sweeper") == "optuna" and "hydra.sweeper.direction" not in values:
        overrides.append("hydra.sweeper.direction=maximize")
    if "hydra.sweep.dir" in values:
        return overrides
    # Named after its overrides, so that the same command finds its finished jobs again.
    naming = {key: value for key, value in values.items() if not key.startswith(_NOT_IN_SWEEP_NAME)}
    folder = values.get("run_dir") or f"outputs/sweep-{digest(naming)[:8]}"
    return [*overrides, f"hydra.sweep.dir={folder}"]


def parsed(overrides: list[str]) -> list[Any]:
    return OverridesParser.create().parse_overrides(overrides)


def first_value(overrides: list[str], key: str) -> str | None:
    """What the last such override gives, without its quotes; of a sweep's values, the first."""
    for each in reversed(parsed([each for each in overrides if _key(each) == key])):
        value = next(iter(each.sweep_iterator())) if each.is_sweep_override() else each.value()
        return None if value is None else str(getattr(value, "text", value))
    return None


def explain(error: Exception) -> str:
    """By the error's kind. Hydra's advice to add an unknown key with `+` would not help."""
    hint = "Add `--cfg job` to list the settings of the chosen model and data."
    if isinstance(error, OverrideParseException):
        return f"Cannot read '{error.override}'. Write KEY=VALUE, and quote an unusual value."
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        return f"There is no {group}={name}. Choose from {', '.join(error.options)}."
    if isinstance(cause := error.__cause__, ConfigAttributeError | ConfigKeyError):
        if str(cause.full_key).startswith("trainer."):
            return f"To pass an argument to Lightning's Trainer, write +{cause.full_key}=VALUE."
        return f"'{cause.full_key}' is not a setting of the chosen model and data. {hint}"
    return f"{str(error).strip().splitlines()[0].rstrip('.')}. {hint}"


def _key(override: str) -> str:
    return override.partition("=")[0]


def _values(overrides: list[str]) -> dict[str, str]:
    return {_key(override): override.partition("=")[2] for override in overrides}


def _with_literal_path(override: str) -> str:
    """Quote a file or column name: Hydra's grammar has no room for accents or brackets."""
    key, _, value = override.partition("=")
    is_name = key in (*_PATHS, "data.sheet") or key.startswith("data.columns.")
    if (
        not is_name
        or value in ("", "null")
        or (value[0] in "'\"[" and not Path(value).exists())
        or "${" in value
    ):
        return override
    whole = key in ("run_dir", "checkpoint") or Path(value).exists()  # else commas mean a sweep
    parts = [value] if whole else value.split(",")
    return f"{key}={','.join(each if each == 'null' else quoted(each) for each in parts)}"


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()
