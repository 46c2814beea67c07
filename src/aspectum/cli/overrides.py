"""Command-line overrides on their way into Hydra, and Hydra's errors on their way out."""

import re
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import OverrideParseException

from aspectum.errors import AspectumError
from aspectum.files import digest

GROUPS = ("model", "tagger", "data", "vectors", "trainer", "logger", "experiment")
PARTS = ("normaliser", "features", "classifier", "search")  # of the classical models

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
)
_NOT_IN_SWEEP_NAME = ("hydra", "logger.", "checkpoint", "overwrite", "plots")


def prepare(overrides: list[str], config_dir: Path | None) -> list[str]:
    prepared = [_with_literal_path(override) for override in overrides]
    if emptied := [group for group in GROUPS + PARTS if _values(prepared).get(group) == "null"]:
        raise AspectumError(f"{emptied[0]}=null is no choice. To drop one, write '~{emptied[0]}'.")
    if run_dir := _values(prepared).get("hydra.run.dir"):
        prepared.insert(0, f"run_dir={run_dir}")
    if config_dir:
        if not config_dir.is_dir():
            raise AspectumError(f"--config-dir {config_dir} is not a folder.")
        prepared.append(f"hydra.searchpath=[{_quoted(f'file://{config_dir.absolute()}')}]")
    return prepared


def for_sweep(overrides: list[str]) -> list[str]:
    values = _values(overrides)
    # Hydra checks the other overrides against a group's default unless it is given one choice.
    firsts = [
        f"{g}={values[g].partition(',')[0]}"
        for g in GROUPS + PARTS
        if _LIST.fullmatch(values.get(g, ""))
    ]
    overrides = firsts + overrides
    if "hydra.sweep.dir" in values:
        return overrides
    # Named after its overrides, so that the same command finds its finished jobs again.
    naming = {key: value for key, value in values.items() if not key.startswith(_NOT_IN_SWEEP_NAME)}
    folder = values.get("run_dir") or f"outputs/sweep-{digest(naming)[:8]}"
    return [*overrides, f"hydra.sweep.dir={folder}"]


def explain(error: Exception) -> str:
    """Hydra's message, without its advice to add the key with `+`, which would not help."""
    message = str(error).strip()
    if unknown := re.search(r"Could not override '(.+?)'", message):
        return (
            f"'{unknown[1]}' is not a setting of the chosen model and data. "
            "Replace it with `--cfg job` to list those that are."
        )
    if missing := re.search(
        r"Could not find '(\w+)/(.+?)'.*?:\n(.*?)\nConfig search", message, re.S
    ):
        return (
            f"There is no {missing[1]}={missing[2]}. Choose from {', '.join(missing[3].split())}."
        )
    if several := re.match(r"Ambiguous value for argument '(.+)'", message):
        return f"'{several[1]}' has several values. To sweep over them, add --multirun or -m."
    if isinstance(error, OverrideParseException):
        return f"Cannot read '{error.override}'. Write KEY=VALUE, and quote an unusual value."
    return message.partition("\nConfig search path")[0]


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
    return f"{key}={','.join(each if each == 'null' else _quoted(each) for each in parts)}"


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def value(overrides: list[str], key: str) -> str:
    return _values(overrides).get(key, "").strip("'")
