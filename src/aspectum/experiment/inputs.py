"""All that a job starts from: data, vectors and saved models. The job is known by them."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import aspectum
from aspectum.data.dataset import load_dataset, sources
from aspectum.errors import AspectumError
from aspectum.experiment.job import Job
from aspectum.files import digest
from aspectum.models.analyzer import Analyzer
from aspectum.models.base import Model
from aspectum.models.calibration import fit_temperature
from aspectum.models.registry import registered
from aspectum.models.seen import SeenTexts
from aspectum.models.store import load_model, model_digest, read_seen, teacher_folders
from aspectum.networks.settings import WordTaggerSettings
from aspectum.pretrained import model_folder
from aspectum.provenance import code_hash, source_hash
from aspectum.settings import flatten
from aspectum.tasks import POLARITY, REVIEW
from aspectum.training.options import FitOptions
from aspectum.vectors.cache import open_vectors
from aspectum.vectors.table import WordVectors

log = logging.getLogger(__name__)


class JobInputs:
    def __init__(self, job: Job, *, alone: bool) -> None:
        self.job, self.alone = job, alone
        self.started, self.seconds = time.perf_counter(), dict[str, float]()
        with self.timed("data"):
            aspects = job.task.takes_aspects if job.task else None
            parts = job.task.parts if job.task else frozenset[str]()
            known: list[str] = []
            if job.run.init and job.task and parts:
                parts, known = job.task.least_parts, self.start.labels
            self.data = load_dataset(
                job.run.data, aspects=aspects, parts=parts, frames=job.frames, known=known
            )
            self.task = job.task or (POLARITY if self.data.train[0].spans else REVIEW)
        for summary in self.data.summaries:
            log.info(summary)
        self.teachers = teacher_folders(job.teacher) if job.teacher else []
        for folder in self.teachers:
            self._refuse_leak(f"model.teacher={folder}", read_seen(folder))
        if reuse := job.run.reuse:
            self._refuse_leak(f"reuse={reuse}", read_seen(model_folder(reuse)))
        with self.timed("vectors"):
            self.vectors = self._vectors()
        self.settings = self._settings()
        # A reused model is not among the settings: like a new one, it differs from seed to seed.
        reused = [model_digest(model_folder(job.run.reuse))] if job.run.reuse else []
        self.fingerprint = digest(
            [job.model_name, self.settings, self.data.fingerprint, job.run.seed, *reused]
        )

    @cached_property
    def start(self) -> Model:
        """The model of init=, which stays as it was saved."""
        return self._saved(str(self.job.run.init))

    @contextmanager
    def timed(self, part: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[part] = time.perf_counter() - started

    def _refuse_leak(self, name: str, seen: SeenTexts) -> None:
        """Texts that this run trains on itself do not count: no other model could do without."""
        train, dev, test = (
            {e.text for e in self.data.documents[s]} for s in ("train", "dev", "test")
        )
        own = SeenTexts.of(train, dev)
        leaked = sum(
            int(np.sum(seen.among(texts, dev=is_test) & ~own.among(texts, dev=is_test)))
            for texts, is_test in ((dev, False), (test, True))
        )
        if leaked:
            raise AspectumError(
                f"{name} saw {leaked:,} of this run's dev and test texts, which would inflate the "
                "scores. Train it again with this run's data settings, data.split_seed among them; "
                "what else it should learn from goes into data.extra, which leaves those texts out."
            )

    def _vectors(self) -> WordVectors | None:
        job, source, tagger = self.job, self.job.run.vectors, self.job.run.tagger
        if job.run.init:
            vectors = self.start.vectors
            given = (
                open_vectors(source, vectors.dim if vectors else None) if source.path else vectors
            )
            if (given and given.fingerprint) != (vectors and vectors.fingerprint):
                raise AspectumError(
                    f"init={job.run.init} keeps its vectors; leave vectors.path out."
                )
            return vectors
        wanted = job.kind.model_class.uses_vectors(
            job.model_settings, aspects=self.task.takes_aspects
        )
        if not (wanted or isinstance(tagger, WordTaggerSettings)):
            if source.path and self.alone:
                log.info("model=%s uses no pretrained vectors, so none are read.", job.model_name)
            return None
        vectors = open_vectors(source, job.config.get("embedding_dim"))
        if vectors and getattr(tagger, "embedding_dim", None) not in (None, vectors.dim):
            raise AspectumError(
                "tagger.embedding_dim is for vectors=learned. The tagger shares the model's "
                "pretrained vectors, whose size is set by embedding_dim."
            )
        return vectors

    def _settings(self) -> dict[str, Any]:
        """Flat: all that shapes the result, but for the data and the seed."""
        job, run, source = self.job, self.job.run, self.job.run.vectors
        used = (job.kind.name, getattr(job.model_settings, "score", None))
        own_code = [code_hash(registered[name]) for name in used if name in registered]
        settings = job.flat_model_settings | {
            "task": self.task.name,
            "vectors": self.vectors and (Path(source.path).name if source.path else source.name),
            "vectors.fingerprint": self.vectors and self.vectors.fingerprint,
            "folds": run.folds,
            "monitor": run.monitor,
            "refit": run.refit,
            "version": aspectum.__version__,
            "source": "+".join([source_hash(), *own_code]),
        }
        flags = {k: v for k, v in run.trainer.items() if k not in ("accelerator", "devices")}
        parts = {"trainer": flags, "callbacks": run.callbacks, "scheduler": run.scheduler}
        settings |= flatten({name: part for name, part in parts.items() if part})
        if given := [*job.callbacks, *filter(None, [job.scheduler])]:
            settings["python"] = "+".join(map(_described, given))
        if self.teachers:
            settings["model.teacher.fingerprint"] = "+".join(map(model_digest, self.teachers))
        if run.init:
            settings["init"] = run.init
            settings["init.fingerprint"] = model_digest(model_folder(run.init))
            settings["vectors"] = self.vectors and "init's"
        if run.tagger:
            settings |= flatten(msgspec.to_builtins(run.tagger), "tagger.")
            settings["tagger.data.fingerprint"] = digest(self.data.documents)
        for role in ("extra", "unlabelled"):
            if names := sources(run.data, role):
                settings[f"data.{role}"] = "+".join(Path(name).name for name in names)
                settings[f"data.{role}.fingerprint"] = digest(getattr(self.data, role))
        return settings

    def new_model(self) -> Model:
        """As training is to start it."""
        job, run, tagger = self.job, self.job.run, None
        if run.reuse:
            model = self._reused(run.reuse)
        elif run.init:
            model, tagger = self._continued(run.init)
        else:
            model = job.kind.new(
                job.model_settings, self.vectors, POLARITY if run.tagger else self.task
            )
        if not run.init and not (run.reuse and model.vectors):
            model.vectors, model.vector_source = self.vectors, run.vectors.absolute()
        if not run.tagger:
            return model
        analyzer = Analyzer(model, run.tagger)
        analyzer.reuses = bool(run.reuse)
        if tagger:
            tagger.change(run.tagger)
            analyzer.tagger = tagger
        return analyzer

    def _saved(self, folder: str) -> Model:
        return load_model(model_folder(folder), FitOptions(trainer=self.job.run.trainer).device)

    def _continued(self, folder: str) -> tuple[Model, Any]:
        saved = self._saved(folder)
        model = saved.classifier if isinstance(saved, Analyzer) else saved
        if model.kind != self.job.kind:
            raise AspectumError(
                f"init={folder} is a {model.kind.name}, not a {self.job.kind.name}."
            )
        if model.task.parts != self.task.parts:
            raise AspectumError(f"init={folder} has learned task={model.task.name}; it keeps that.")
        model.settings = self.job.model_settings
        model.networks[0].change(model.settings)
        return model, getattr(saved, "tagger", None)

    def _reused(self, folder: str) -> Model:
        model = self._saved(folder)
        model = model.classifier if isinstance(model, Analyzer) else model
        if model.kind != self.job.kind or model.settings != self.job.model_settings:
            raise AspectumError(
                f"reuse={folder} was trained with another model= or other settings."
            )
        same = model.label_counts == Counter(each.label for each in self.data.train)
        if same and not model.seen.complete and model.temperature != 1:
            # It kept no record of its texts, but only its own dev set gives its temperature.
            dev = model._probabilities(self.data.dev), model.targets(self.data.dev)
            same = abs(fit_temperature(*dev, model.smoothing) / model.temperature - 1) < 0.006
        if not same:
            raise AspectumError(
                f"reuse={folder} was trained on other data. Give the data settings that it had, "
                "data.split_seed among them."
            )
        return model


def _described(given: Any) -> str:
    """A callback or a scheduler from Python, by its name, its code and its plain attributes."""
    code = given if hasattr(given, "__qualname__") else getattr(given, "func", type(given))
    values = getattr(given, "keywords", None) or getattr(given, "__dict__", {})
    plain = {k: v for k, v in values.items() if isinstance(v, int | float | str) and k[0] != "_"}
    return f"{code.__name__}-{digest([code_hash(code), plain])[:6]}"
