"""The work of one job: data, training and scores."""

import logging
import platform
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

import aspectum
from aspectum.data.dataset import Dataset, load_dataset, named_test_set, sources
from aspectum.data.extra import without_texts_of
from aspectum.data.named import PUBLISHED
from aspectum.data.table import ReadOptions
from aspectum.errors import AspectumError
from aspectum.evaluation.extraction import evaluate_extraction
from aspectum.evaluation.harness import Evaluation, cross_validate, evaluate
from aspectum.evaluation.robustness import Robustness, robustness
from aspectum.example import Example
from aspectum.experiment.folders import (
    Folders,
)
from aspectum.experiment.job import Job
from aspectum.files import digest
from aspectum.models.base import Model
from aspectum.models.fit import FitLog, FitOptions
from aspectum.models.neural.sequence.settings import TaggerSettings, WordTagger
from aspectum.models.store import load_model, model_digest
from aspectum.provenance import git_commit, source_hash
from aspectum.settings import flatten
from aspectum.tracking import record
from aspectum.tracking.record import DataRecord, Metrics, Record, Run
from aspectum.tracking.wandb_run import Tracker
from aspectum.vectors.cache import open_vectors

log = logging.getLogger(__name__)

_LIBRARIES = ("torch", "pytorch-lightning", "scikit-learn", "gensim", "numpy", "hydra-core")


class Trial:
    """Reads the data and the vectors at once, since the job is known by them."""

    def __init__(self, job: Job, *, alone: bool) -> None:
        self.job, self.alone = job, alone
        self.started, self.seconds = time.perf_counter(), dict[str, float]()
        kind, source, tagger = job.model_class, job.run.vectors, job.run.tagger
        with self._timed("data"):
            self.data = load_dataset(
                job.run.data, aspects=kind.needs_aspects or bool(tagger) or None
            )
        for summary in self.data.summaries:
            log.info(summary)
        with self._timed("vectors"):
            self.vectors = None
            wanted = kind.uses_vectors(job.model_settings, aspects=self.data.has_aspects)
            if wanted or isinstance(tagger, WordTagger):
                self.vectors = open_vectors(source, job.config.get("embedding_dim"))
            elif source.path and self.alone:
                log.info("model=%s uses no pretrained vectors, so none are read.", job.model_name)
        self.settings = job.flat_model_settings | {
            "vectors": self.vectors and (Path(source.path).name if source.path else source.name),
            "vectors.fingerprint": self.vectors and self.vectors.fingerprint,
            "folds": job.run.folds,
            "trainer.precision": job.run.trainer.precision,
            "version": aspectum.__version__,
            "source": source_hash(),
        }
        self.settings |= kind.dependencies(job.model_settings)
        if tagger:
            self.settings |= flatten(msgspec.to_builtins(tagger), "tagger.")
            self.settings["tagger.data.fingerprint"] = digest(self.data.unjudged)
        for role in ("extra", "unlabelled"):
            if names := sources(job.run.data, role):
                self.settings[f"data.{role}"] = "+".join(Path(name).name for name in names)
                self.settings[f"data.{role}.fingerprint"] = digest(getattr(self.data, role))
        # A reused model is not among the settings: like a new one, it differs from seed to seed.
        reused = [model_digest(Path(job.run.reuse).expanduser())] if job.run.reuse else []
        self.fingerprint = digest(
            [job.model_name, self.settings, self.data.fingerprint, job.run.seed, *reused]
        )

    @contextmanager
    def _timed(self, part: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[part] = time.perf_counter() - started

    def _new_model(self) -> Model:
        model = self.job.model_class(self.job.model_settings, self.vectors)
        model.vector_source = self.job.run.vectors.absolute()
        return model

    def _reused_model(self, folder: str) -> Model:
        model = load_model(Path(folder).expanduser())
        if type(model) is not self.job.model_class or model.settings != self.job.model_settings:
            raise AspectumError(
                f"reuse={folder} was trained with another model= or other settings."
            )
        if model.label_counts != Counter(each.label for each in self.data.train):
            raise AspectumError(f"reuse={folder} was trained on other data.")
        if model.vectors is None:
            model.vectors, model.vector_source = self.vectors, self.job.run.vectors.absolute()
        return model

    def _add_tagger(
        self, model: Model, settings: TaggerSettings, options: FitOptions
    ) -> dict[str, Any]:
        from aspectum.models.neural.sequence.tagging import Tagger  # loads torch

        model.tagger = tagger = Tagger(settings, model.vectors)
        log = tagger.fit(self.data.marked("train"), self.data.marked("dev"), options)
        return log.details | {"history": log.history}

    def run(
        self, folders: Folders, workspace: Path, tracker: Tracker
    ) -> tuple[Run, Model, Evaluation]:
        run, data = self.job.run, self.data
        options = FitOptions(
            run.seed,
            run.trainer,
            progress=self.alone and sys.stderr.isatty(),
            extra=data.extra,
            unlabelled=data.unlabelled,
        )

        def fit_fold(fold: int, train: list[Example], dev: list[Example]) -> Model:
            model = self._new_model()
            fold_options = replace(
                options,
                resume_file=workspace / f"fold{fold}.ckpt",
                extra=without_texts_of(data.train, data.extra),  # a fold is evaluated on too
                unlabelled=without_texts_of(data.train, data.unlabelled),
            )
            model.fit(train, dev, fold_options)
            return model

        pooled = folds = None
        if run.folds:
            examples = data.train if "dev" in data.files else data.train + data.dev
            with self._timed("cross_validation"):
                pooled, folds = cross_validate(
                    fit_fold, examples, run.folds, run.data.dev_share, run.data.split_seed
                )
        with self._timed("fit"):
            last = replace(
                options, resume_file=workspace / "last.ckpt", on_epoch=tracker.log_epochs
            )
            model = self._reused_model(run.reuse) if run.reuse else self._new_model()
            fit = FitLog() if run.reuse else model.fit(data.train, data.dev, last)
        extraction = None
        if run.tagger:
            with self._timed("tagger"):
                tagging = replace(options, resume_file=workspace / "tagger.ckpt")
                fit.details["tagger"] = self._add_tagger(model, run.tagger, tagging)
            extraction = {
                each: evaluate_extraction(model, data.marked(each)) for each in ("dev", "test")
            }
        with self._timed("evaluation"):
            dev, test = (
                evaluate(model, data.dev, published=run.data.name in PUBLISHED, is_dev=True),
                evaluate(model, data.test, published=run.data.name in PUBLISHED),
            )
            arts = None if run.reuse else _arts(model, run.data.name)

        entry = Record(
            format_version=record.FORMAT_VERSION,
            fingerprint=self.fingerprint,
            model=self.job.model_name,
            seed=run.seed,
            settings=self.settings,
            data=_data_record(run.data.name, data),
            checkpoint=str(folders.checkpoint.absolute()),
            finished=datetime.now(UTC).isoformat(timespec="seconds"),
            versions=_versions(),
            seconds=self.seconds | fit.seconds | {"total": time.perf_counter() - self.started},
            history=fit.history,
            details=fit.details,
            commit=git_commit(),
        )
        result = Run(
            folders.run, entry, Metrics(dev.scores, test.scores, pooled, folds, arts, extraction)
        )
        return result, model, test


def _arts(model: Model, name: str) -> Robustness | None:
    if f"arts_{name}" not in PUBLISHED:
        return None
    try:
        data = named_test_set(f"arts_{name}", ReadOptions(), aspects=True, labels=model.labels)
    except AspectumError as error:  # the trained model is worth more than this one score
        log.warning("The run has no ARTS score. %s", error)
        return None
    result = evaluate(model, data.examples, published=True)
    return robustness(data.ids, result.right, result.scores.seen)


def _data_record(name: str, data: Dataset) -> DataRecord:
    sizes = {"train": len(data.train), "dev": len(data.dev), "test": len(data.test)}
    sizes |= {role: len(each) for role in ("extra", "unlabelled") if (each := getattr(data, role))}
    return DataRecord(name, data.fingerprint, data.files, sizes, data.counts)


@cache
def _versions() -> dict[str, Any]:
    ours = {"aspectum": aspectum.__version__, "python": platform.python_version()}
    return ours | {library: version(library) for library in _LIBRARIES}
