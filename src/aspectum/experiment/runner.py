"""One job from end to end: data, training, scores, the saved model, the run folder."""

import logging
import platform
import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from filelock import FileLock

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
    check_chosen_folders,
    job_name,
    single_folders,
    sweep_folders,
)
from aspectum.experiment.job import Job
from aspectum.files import cache_folder, digest, draft_folder, publish
from aspectum.models.base import FitLog, FitOptions, Model
from aspectum.models.neural.sequence.settings import TaggerSettings, WordTagger
from aspectum.models.store import load_model, model_digest
from aspectum.reports.predictions import write_evaluation
from aspectum.reports.search import search_table
from aspectum.settings import flatten
from aspectum.tracking import record
from aspectum.tracking.record import DataRecord, Metrics, Record, Run
from aspectum.tracking.wandb_run import Tracker
from aspectum.vectors.cache import open_vectors

log = logging.getLogger(__name__)

_LIBRARIES = ("torch", "pytorch-lightning", "scikit-learn", "gensim", "numpy", "hydra-core")


class Result(NamedTuple):
    run: Run
    reused: bool  # an earlier launch of the sweep had finished it


def run_job(job: Job, sweep: Path | None = None) -> Result:
    """Run a job alone, or as part of the sweep that lives in the given folder."""
    if sweep is None:
        check_chosen_folders(job)
    runner = _Runner(job, sweep)
    name = job_name(job, runner.fingerprint)

    def choose_folders() -> Folders:
        return sweep_folders(job, name, sweep) if sweep else single_folders(job, name)

    with _workspace(choose_folders().run.resolve().parent / f".{name}.partial") as workspace:
        folders = choose_folders()  # again: a twin of this job may have finished meanwhile
        if sweep and (folders.run / record.RECORD).is_file() and not job.run.overwrite:
            return Result(record.read_run(folders.run), reused=True)
        tracker, failed = Tracker(job.run.logger), True
        flat = flatten({key: value for key, value in job.config.items() if key != "logger"})
        tracker.start(name, sweep.resolve().name if sweep else None, flat, workspace.parent)
        try:
            run, test = runner.run(folders, workspace, tracker)
            tracker.log_result(run, test)
            failed = False
        finally:
            tracker.finish(failed=failed)
    return Result(run, reused=False)


@contextmanager
def _workspace(folder: Path) -> Iterator[Path]:
    """A folder that outlives a crash, so that the same job finds its last epoch there."""
    (locks := cache_folder() / "locks").mkdir(parents=True, exist_ok=True)
    with FileLock(locks / digest(str(folder))):
        folder.mkdir(parents=True, exist_ok=True)
        finished = False
        try:
            yield folder
            finished = True
        finally:
            if finished or not any(folder.iterdir()):
                shutil.rmtree(folder)


class _Runner:
    def __init__(self, job: Job, sweep: Path | None) -> None:
        self.job, self.alone = job, sweep is None
        self.started, self.seconds = time.perf_counter(), dict[str, float]()
        kind, source, tagger = job.model_class, job.run.vectors, job.run.tagger
        with self._timed("data"):
            self.data = load_dataset(
                job.run.data, aspects=kind.needs_aspects or bool(tagger) or None
            )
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
        }
        self.settings |= kind.dependencies(job.model_settings)
        if tagger:
            self.settings |= flatten(msgspec.to_builtins(tagger), "tagger.")
            self.settings["tagger.data.fingerprint"] = digest(self.data.unjudged)
        if job.run.reuse:
            self.settings["reuse.fingerprint"] = model_digest(Path(job.run.reuse).expanduser())
        for role in ("extra", "unlabelled"):
            if names := sources(job.run.data, role):
                self.settings[f"data.{role}"] = "+".join(Path(name).name for name in names)
                self.settings[f"data.{role}.fingerprint"] = digest(getattr(self.data, role))
        self.fingerprint = digest(
            [job.model_name, self.settings, self.data.fingerprint, job.run.seed]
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

    def run(self, folders: Folders, workspace: Path, tracker: Tracker) -> tuple[Run, Evaluation]:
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
            dev = evaluate(model, data.dev)
            with self._timed("test"):
                test = evaluate(model, data.test)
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
        )
        result = Run(
            folders.run, entry, Metrics(dev.scores, test.scores, pooled, folds, arts, extraction)
        )
        self._publish(result, model, test, folders)
        return result, test

    def _publish(self, run: Run, model: Model, test: Evaluation, folders: Folders) -> None:
        """Write both folders under hidden names, and rename them only when both are whole."""
        with ExitStack() as drafts:
            draft = replace(run, folder=drafts.enter_context(draft_folder(folders.run)))
            record.write_run(draft, self.job.config)
            write_evaluation(draft.folder / record.PREDICTIONS, test)
            if tried := run.record.details.get("search"):
                (draft.folder / "search.csv").write_bytes(search_table(tried))
            if self.alone if self.job.run.plots is None else self.job.run.plots:
                from aspectum.reports.run_plots import draw_run  # loads matplotlib

                draw_run(draft, test, model.word_views(self.data.train))
            checkpoint, run_folder = folders.checkpoint.resolve(), folders.run.resolve()
            if checkpoint.is_relative_to(run_folder):
                (inside := draft.folder / checkpoint.relative_to(run_folder)).mkdir(parents=True)
                model.save_without_vectors(inside)
            else:
                saved = drafts.enter_context(draft_folder(checkpoint))
                model.save_without_vectors(saved)
                publish(saved, checkpoint, replace=folders.replace)
            publish(draft.folder, run_folder, replace=folders.replace)


def _arts(model: Model, name: str) -> Robustness | None:
    if f"arts_{name}" not in PUBLISHED:
        return None
    try:
        data = named_test_set(f"arts_{name}", ReadOptions(), aspects=True, labels=model.labels)
    except AspectumError as error:  # the trained model is worth more than this one score
        log.warning("The run has no ARTS score. %s", error)
        return None
    return robustness(data.ids, evaluate(model, data.examples).right)


def _data_record(name: str, data: Dataset) -> DataRecord:
    sizes = {"train": len(data.train), "dev": len(data.dev), "test": len(data.test)}
    sizes |= {role: len(each) for role in ("extra", "unlabelled") if (each := getattr(data, role))}
    return DataRecord(name, data.fingerprint, data.files, sizes, data.counts)


@cache
def _versions() -> dict[str, Any]:
    ours = {"aspectum": aspectum.__version__, "python": platform.python_version()}
    return ours | {library: version(library) for library in _LIBRARIES}
