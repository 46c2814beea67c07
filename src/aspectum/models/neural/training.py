"""Running Lightning's trainer: devices, progress, resuming, and no noise."""

import logging
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import SIGTERMException
from torch import nn
from tqdm import tqdm

from aspectum.cores import cores, threads
from aspectum.errors import AspectumError
from aspectum.models.fit import FitLog, FitOptions, TrainerSettings
from aspectum.models.neural.inputs import Inputs, TrainingSettings
from aspectum.models.neural.module import Classifier

log = logging.getLogger(__name__)

SAVE_INTERVAL = 1.0  # seconds; shorter epochs would spend a good share of their time saving


def train_network(
    build: Callable[[], nn.Module],
    inputs: Inputs,
    settings: TrainingSettings,
    options: FitOptions,
    *,
    fine_tuning: bool = False,
) -> tuple[dict[str, np.ndarray], FitLog]:
    """Train a new network. Returns the weights that did best on dev, and each epoch's figures."""
    _check_devices(options.trainer)
    started = time.perf_counter()
    torch.manual_seed(options.seed)
    module = Classifier(build(), inputs, settings, options.seed, fine_tuning=fine_tuning)
    distributed = options.trainer.devices > 1
    resume_file = options.resume_file
    # A small network's step is too small to share, and one thread gives the same sums anywhere.
    with _quiet(thread_count=cores() if fine_tuning else 1):
        trainer = pl.Trainer(
            accelerator=options.trainer.accelerator,
            devices=options.trainer.devices,
            precision=options.trainer.precision,
            # Spawned, so that this process alone goes on to evaluate and write.
            strategy=_QuietDDP(start_method="spawn") if distributed else "auto",
            plugins=[LightningEnvironment()],  # a SLURM job is one run, not one rank of a run
            max_epochs=settings.epochs,
            callbacks=[_EpochEnd(replace(options, on_epoch=None) if distributed else options)],
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            num_sanity_val_steps=0,
            use_distributed_sampler=False,
        )
        resuming = resume_file is not None and resume_file.is_file()
        if resuming:
            log.info("Resuming the interrupted run from its last saved epoch.")
        try:
            trainer.fit(module, ckpt_path=resume_file if resuming else None, weights_only=True)
        except SIGTERMException:  # it would end the program with status 0
            sys.exit(143)
        except SystemExit as stop:
            if stop.code == 1:  # what Lightning makes of Ctrl-C
                raise KeyboardInterrupt from stop
            raise
        except torch.multiprocessing.ProcessRaisedException as error:
            _, ours, message = str(error).strip().rpartition(f"{AspectumError.__name__}: ")
            if ours:
                raise AspectumError(message) from error
            raise
    weights = {name: each.cpu().numpy() for name, each in module.best.named_parameters()}
    seconds = {"training": time.perf_counter() - started}
    return weights, FitLog(module.history, seconds, {"best_epoch": module.best_epoch})


def _check_devices(settings: TrainerSettings) -> None:
    gpus = torch.cuda.device_count() or int(torch.backends.mps.is_available())
    on_gpu = settings.accelerator == "gpu" or (settings.accelerator == "auto" and gpus > 0)
    if on_gpu and gpus < settings.devices:
        raise AspectumError(
            f"The trainer asks for {settings.devices} GPU(s) but torch {torch.__version__} finds "
            f"{gpus}. Use trainer=cpu, or install a build of torch for your GPU."
        )


@contextmanager
def _quiet(thread_count: int) -> Iterator[None]:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(), threads(thread_count):
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        warnings.filterwarnings("ignore", category=RuntimeWarning)  # divergence has its error
        yield


class _QuietDDP(DDPStrategy):
    def __setstate__(self, state: dict[str, object]) -> None:
        """Unpickling is the first thing that a spawned process does; this lasts for its life."""
        self.__dict__.update(state)
        self._quiet = _quiet(thread_count=1)
        self._quiet.__enter__()


class _EpochEnd(pl.Callback):
    def __init__(self, options: FitOptions) -> None:
        self._options = options

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        assert isinstance(pl_module, Classifier)
        self._saved_at = time.monotonic()
        self._bar = tqdm(
            desc="Training",
            total=pl_module.settings.epochs * pl_module.steps,
            initial=trainer.current_epoch * pl_module.steps,
            unit=" steps",
            leave=False,
            disable=None if self._options.progress and trainer.is_global_zero else True,
        )

    def on_train_batch_end(self, *_: object, **__: object) -> None:
        self._bar.update()

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        assert isinstance(pl_module, Classifier)
        history, path = pl_module.history, self._options.resume_file
        self._bar.set_postfix_str(
            f"epoch {len(history)}, dev accuracy {history[-1]['dev_accuracy']:.1%}", refresh=False
        )
        due = trainer.strategy.broadcast(time.monotonic() - self._saved_at >= SAVE_INTERVAL)
        if path and due and not trainer.should_stop and len(history) < pl_module.settings.epochs:
            trainer.save_checkpoint(draft := path.with_suffix(".partial"), weights_only=False)
            if trainer.is_global_zero:
                draft.replace(path)
            self._saved_at = time.monotonic()
        if self._options.on_epoch:
            self._options.on_epoch(history)

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._bar.close()
