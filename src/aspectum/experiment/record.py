"""A run folder's files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import yaml

from aspectum.errors import AspectumError
from aspectum.evaluation.extraction import Extraction
from aspectum.evaluation.metrics import Scores
from aspectum.evaluation.robustness import Robustness
from aspectum.files import read_json, read_versioned_json, write_json

FORMAT_VERSION = 2
RECORD, METRICS, CONFIG, PREDICTIONS = "run.json", "metrics.json", "config.yaml", "predictions.csv"
OPINIONS = "opinions.csv"


class Metrics(msgspec.Struct, omit_defaults=True):
    dev: Scores
    test: Scores
    cv: Scores | None = None  # over the out-of-fold predictions of all folds
    folds: list[Scores] | None = None
    arts: Robustness | None = None
    extraction: dict[str, Extraction] | None = None  # on dev and test
    before: Scores | None = None  # of init='s model, on the texts of `test`


class DataRecord(msgspec.Struct):
    name: str
    fingerprint: str  # of the examples in each split
    files: dict[str, dict[str, str]]
    sizes: dict[str, int]
    counts: dict[str, dict[str, int]]


class RunRecord(msgspec.Struct):
    format_version: int
    fingerprint: str  # of the data, the settings and the seed
    model: str
    seed: int
    settings: dict[str, Any]  # flat: all that shapes the result, but for the data and the seed
    data: DataRecord
    checkpoint: str
    finished: str  # ISO 8601
    versions: dict[str, str]
    seconds: dict[str, float]
    history: list[dict[str, float]]
    details: dict[str, Any]
    commit: str | None = None  # of Aspectum's checkout; `settings` has a hash of the source

    @property
    def finds_opinions(self) -> bool:
        return self.settings.get("task") in ("triplets", "quads", "categories")

    @property
    def unit(self) -> str:
        """Of the data's sizes."""
        return "texts" if self.finds_opinions else "examples"


@dataclass
class Run:
    folder: Path
    record: RunRecord
    metrics: Metrics


def write_run(run: Run, config: dict[str, Any]) -> None:
    text = yaml.safe_dump(config, allow_unicode=True, sort_keys=False)
    (run.folder / CONFIG).write_text(text, encoding="utf-8")
    write_json(run.folder / METRICS, run.metrics)
    write_json(run.folder / RECORD, run.record)


def read_run(folder: Path) -> Run:
    record = read_versioned_json(folder / RECORD, RunRecord, FORMAT_VERSION)
    return Run(folder, record, read_json(folder / METRICS, Metrics))


def read_config(run: Run) -> dict[str, Any]:
    path = run.folder / CONFIG
    try:
        return msgspec.yaml.decode(path.read_bytes(), type=dict[str, Any])
    except msgspec.DecodeError as error:
        raise AspectumError(f"{path} is damaged.") from error


def find_runs(root: Path) -> list[Path]:
    """The finished runs in and below a folder. Unfinished ones are in hidden folders."""
    if not root.is_dir():
        raise AspectumError(f"{root} is not a folder.")
    folders = (path.parent for path in root.rglob(RECORD))
    return sorted(
        f for f in folders if not any(p.startswith(".") for p in f.relative_to(root).parts)
    )
