"""A job's logger: CSV, TensorBoard or Weights & Biases. A failing W&B may not cost a result."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any, Literal

from aspectum.errors import AspectumError
from aspectum.evaluation.harness import Evaluation
from aspectum.evaluation.metrics import Scores
from aspectum.experiment.record import Run
from aspectum.settings import Settings

log = logging.getLogger(__name__)

_PATIENCE = 30  # seconds to wait for the server before going on without it


class LoggerSettings(Settings, frozen=True):
    name: Literal["none", "csv", "tensorboard", "wandb"] = "none"
    project: str | None = None
    entity: str | None = None
    group: str | None = None
    mode: Literal["online", "offline"] | None = None  # None leaves it to W&B's own settings
    upload_model: bool = False
    upload_text: bool = False


class Tracker:
    """Lightning's loggers get what the module logs, and the final scores."""

    def __init__(self, settings: LoggerSettings, folder: Path, trainer: dict[str, Any]) -> None:
        self._settings, self.folder = settings, folder  # whose files go into the run folder
        self._distributed = trainer.get("devices", 1) != 1
        self._run: Any = None
        self._loggers: list[Any] = []

    def start(self, name: str, sweep: str | None, config: dict[str, Any], folder: Path) -> None:
        settings = self._settings
        shutil.rmtree(self.folder, ignore_errors=True)  # a resumed run logs its epochs again
        self._config = config
        if settings.name != "wandb":
            return
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # offline means offline
        os.environ.setdefault("WANDB_SILENT", "true")
        with _surviving("start"):
            import wandb

            mode: Any = settings.mode or wandb.setup().settings.mode
            if mode == "online" and not wandb.login(prompt=False, verify=False):
                raise AspectumError(
                    "logger=wandb needs a login. Run `wandb login` or set WANDB_API_KEY; or add "
                    "logger.mode=offline and upload later with `wandb sync`."
                )
            self._run = wandb.init(
                project=os.environ.get("WANDB_PROJECT") or settings.project,
                entity=settings.entity,
                group=settings.group or sweep,
                name=name,
                config=config,
                dir=os.environ.get("WANDB_DIR") or folder,
                mode=mode,
                reinit="create_new",  # the jobs of a sweep share a process
                # The console and a diff of the working tree could both hold review text.
                settings=wandb.Settings(
                    console="off",
                    save_code=False,
                    init_timeout=_PATIENCE,
                    finish_timeout=10 * _PATIENCE,
                ),
            )
            self._run.define_metric("*", step_metric="epoch")

    def lightning_loggers(self) -> list[Any]:
        name = self._settings.name
        if not self._loggers and (
            name in ("csv", "tensorboard") or (self._run and not self._distributed)
        ):
            from aspectum.training.lightning import pl

            class Wandb(pl.loggers.WandbLogger):
                def log_metrics(self, metrics: Any, step: int | None = None) -> None:
                    with _surviving("log an epoch"):
                        super().log_metrics(metrics, step)

            if name == "wandb":
                self._loggers = [Wandb(experiment=self._run)]
            else:
                kind = pl.loggers.CSVLogger if name == "csv" else pl.loggers.TensorBoardLogger
                more: Any = {} if name == "csv" else {"default_hp_metric": False}
                self._loggers = [kind(self.folder, name="", version="", **more)]
                self._loggers[0].log_hyperparams(self._config)
        return self._loggers

    def log_scores(self, run: Run) -> None:
        scores: dict[str, float] = {}
        for split in ("dev", "test", "cv"):
            if own := getattr(run.metrics, split):
                scores |= _summary(split, own)
        if run.metrics.arts:
            scores["arts/score"] = run.metrics.arts.score
        for split, found in (run.metrics.extraction or {}).items():
            scores |= {f"{split}/term_f1": found.terms.f1, f"{split}/pair_f1": found.pairs.f1}
        if self._distributed:  # other processes did the training, and cannot share a logger
            shutil.rmtree(self.folder, ignore_errors=True)
            self._loggers, self._distributed = [], False
            for logger, epoch in product(self.lightning_loggers(), run.record.history):
                logger.log_metrics(epoch, int(epoch["epoch"]))
        if self._run:
            with _surviving("log the scores"):
                self._run.summary.update(scores)
            return
        for logger in self.lightning_loggers():
            logger.log_metrics(scores)
            logger.finalize("success")

    def upload(self, run: Run, test: Evaluation) -> None:
        if not self._run:
            return
        with _surviving("log the result"):
            import wandb

            labels, predicted = test.scores.labels, test.probabilities.argmax(axis=1).tolist()
            truth = [labels.index(str(example.label)) for example in test.examples]
            matrix = wandb.plot.confusion_matrix(y_true=truth, preds=predicted, class_names=labels)
            self._run.log({"test/confusion": matrix})
            if self._settings.upload_text:
                rows = [
                    [example.text, example.aspect, example.label, labels[index]]
                    for example, index in zip(test.examples, predicted, strict=True)
                ]
                columns: list[Any] = ["text", "aspect", "label", "prediction"]
                self._run.log({"test/predictions": wandb.Table(columns=columns, data=rows)})
            if self._settings.upload_model:
                name = f"model-{run.record.fingerprint}"
                self._run.log_artifact(run.record.checkpoint, name=name, type="model")

    def finish(self, *, failed: bool) -> None:
        if self._run:
            with _surviving("finish"):
                self._run.finish(exit_code=int(failed))
                log.info("W&B run: %s", self._run.url or Path(self._run.dir).parent)


def _summary(split: str, scores: Scores) -> dict[str, float]:
    names = ("accuracy", "macro_precision", "macro_recall", "macro_f1", "majority_accuracy")
    figures = {
        name: getattr(scores, name)
        for name in (
            *names,
            "calibration_error",
            "disagreeing_accuracy",
            "precision",
            "recall",
            "f1",
        )
    }
    figures["seen"] = scores.seen and scores.seen.examples
    overall = {f"{split}/{name}": value for name, value in figures.items() if value is not None}
    return overall | {f"{split}/f1_{label}": each.f1 for label, each in scores.per_class.items()}


@contextmanager
def _surviving(action: str) -> Iterator[None]:
    try:
        yield
    except AspectumError:
        raise
    except Exception as error:  # noqa: BLE001 (the client raises many kinds, and none may be fatal)
        log.warning("W&B could not %s (%s). The run folder is complete without it.", action, error)
