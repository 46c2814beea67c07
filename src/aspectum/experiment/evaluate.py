"""A job's second step: its scores, and its record."""

import logging
import platform
import time
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import distributions

import aspectum
from aspectum.data.dataset import Dataset, named_test_set
from aspectum.data.extra import size_of
from aspectum.data.named import PUBLISHED, is_published
from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError
from aspectum.evaluation.harness import Evaluation
from aspectum.evaluation.robustness import Robustness, robustness
from aspectum.experiment.fit import Fitted
from aspectum.experiment.folders import Folders
from aspectum.experiment.inputs import JobInputs
from aspectum.experiment.record import FORMAT_VERSION, DataRecord, Metrics, Run, RunRecord
from aspectum.models.base import Model
from aspectum.provenance import git_commit
from aspectum.tasks import POLARITY

log = logging.getLogger(__name__)

_LIBRARIES = ("torch", "pytorch-lightning", "scikit-learn", "gensim", "numpy", "hydra-core")


def evaluate(inputs: JobInputs, fitted: Fitted, folders: Folders) -> tuple[Run, Evaluation]:
    run, model, dev = inputs.job.run, fitted.model, fitted.dev
    with inputs.timed("evaluation"):
        documents, published = inputs.data.documents["test"], is_published(run.data.name)
        test = inputs.task.evaluate(model, documents, published=published) if documents else dev
        before = None
        if run.init and inputs.start.task is inputs.task:
            same = documents or inputs.data.documents["train"]
            before = inputs.task.evaluate(inputs.start, same, published=published).scores
        arts = None if run.reuse else _arts(model, run.data.name)
    extraction = None
    if dev.extraction and test.extraction:
        extraction = {"dev": dev.extraction, "test": test.extraction}
    total = {"total": time.perf_counter() - inputs.started}
    record = RunRecord(
        format_version=FORMAT_VERSION,
        fingerprint=inputs.fingerprint,
        model=inputs.job.model_name,
        seed=run.seed,
        settings=inputs.settings,
        data=_data_record(run.data.name, inputs.data, in_texts=bool(inputs.task.parts)),
        checkpoint=str(folders.checkpoint.absolute()),
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=_versions(),
        seconds=inputs.seconds | fitted.log.seconds | total,
        history=fitted.log.history,
        details=fitted.log.details,
        commit=git_commit(),
    )
    metrics = Metrics(dev.scores, test.scores, fitted.cv, fitted.folds, arts, extraction, before)
    return Run(folders.run, record, metrics), test


def _arts(model: Model, name: str) -> Robustness | None:
    if f"arts_{name}" not in PUBLISHED or model.task.name not in ("polarity", "terms"):
        return None
    try:
        data = named_test_set(f"arts_{name}", ReadOptions(), aspects=True, labels=model.labels)
    except AspectumError as error:  # the trained model is worth more than this one score
        log.warning("The run has no ARTS score. %s", error)
        return None
    result = POLARITY.evaluate(model, data.documents, published=True)
    return robustness(data.ids, result.right, result.scores.seen)


def _data_record(name: str, data: Dataset, *, in_texts: bool) -> DataRecord:
    splits = (
        data.documents if in_texts else {"train": data.train, "dev": data.dev, "test": data.test}
    )
    sizes = {split: len(splits[split]) for split in ("train", "dev", "test")}
    for role in ("extra", "unlabelled"):
        if others := getattr(data, role):
            sizes[role] = len(others) if in_texts else size_of(others)
    return DataRecord(name, data.fingerprint, data.files, sizes, data.counts)


@cache
def _versions() -> dict[str, str]:
    ours = {"aspectum": aspectum.__version__, "python": platform.python_version()}
    return ours | {name: each.version for name in _LIBRARIES for each in distributions(name=name)}
