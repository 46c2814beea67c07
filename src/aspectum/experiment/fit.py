"""A job's first step: training, with cross-validation before it and a refit after it if asked."""

import copy
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from aspectum.data.extra import without_texts_of
from aspectum.data.named import is_published
from aspectum.errors import AspectumError
from aspectum.evaluation.harness import Evaluation
from aspectum.evaluation.metrics import Scores
from aspectum.experiment.adapt import adapt
from aspectum.experiment.inputs import JobInputs
from aspectum.experiment.loggers import Tracker
from aspectum.models.base import Model
from aspectum.records import Document
from aspectum.training.options import FitLog, FitOptions


class Fitted(NamedTuple):
    model: Model
    log: FitLog  # this and the dev scores are those from before a refit
    dev: Evaluation
    cv: Scores | None
    folds: list[Scores] | None


def fit(inputs: JobInputs, workspace: Path, tracker: Tracker) -> Fitted:
    job, run, data = inputs.job, inputs.job.run, inputs.data
    train, dev = data.documents["train"], data.documents["dev"]
    unused = copy.deepcopy(job.callbacks) if run.folds or run.refit else ()

    scheduler = job.scheduler
    if run.scheduler and not scheduler:
        scheduler = _instantiate(run.scheduler, _partial_=True)

    def options(name: str) -> FitOptions:
        """Callbacks keep state, so each fit has its own. The main one has the user's objects."""

        def callbacks() -> list[Any]:
            given = job.callbacks if name == "main" else copy.deepcopy(unused)
            return [*(_instantiate(each) for each in run.callbacks.values() if each), *given]

        return FitOptions(
            run.seed,
            data.extra,
            data.unlabelled,
            warm_start=bool(run.init),
            trainer=run.trainer,
            monitor=run.monitor,
            callbacks=callbacks if run.callbacks or job.callbacks else None,
            scheduler=scheduler,
            loggers=tracker.lightning_loggers if name == "main" else None,
            workspace=workspace / name,
            progress=inputs.alone and sys.stderr.isatty(),
        )

    def fit_fold(fold: int, own: list[Document], held: list[Document]) -> Model:
        model = inputs.new_model()
        model = (
            getattr(model, "classifier", model) if run.tagger else model
        )  # finding is not scored
        extra = without_texts_of(train + dev, data.extra)  # a fold is evaluated on too
        model.fit(own, held, replace(options(f"fold{fold}"), extra=extra))
        return model

    if not dev:
        model, log, held_out, by_fold = adapt(inputs, options)
        return Fitted(model, log, held_out, held_out.scores, by_fold)
    pooled = folds = None
    if run.folds:
        documents = train if "dev" in data.files else train + dev
        with inputs.timed("cross_validation"):
            pooled, folds = inputs.task.cross_validate(
                fit_fold,
                documents,
                run.folds,
                run.data.dev_share,
                run.data.split_seed,
            )
    with inputs.timed("fit"):
        model = inputs.new_model()
        log = model.fit(train, dev, options("main"))
    on_dev = inputs.task.evaluate(model, dev, published=is_published(run.data.name), is_dev=True)
    if run.refit:
        with inputs.timed("refit"):
            first, model = model, inputs.new_model()
            model.fit(train + dev, dev, replace(options("refit"), refit_of=first))
    return Fitted(model, log, on_dev, pooled, folds)


def _instantiate(config: dict[str, Any], **more: Any) -> Any:
    from hydra.errors import InstantiationException
    from hydra.utils import instantiate

    if "_target_" not in config:
        raise AspectumError(f"{config} needs a _target_, which names its class.")
    try:
        return instantiate(config, _convert_="all", **more)
    except InstantiationException as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise AspectumError(
            f"Cannot make {config['_target_']}: {str(cause).splitlines()[0]}"
        ) from error
