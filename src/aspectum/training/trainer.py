"""Setting up Lightning's Trainer and running it."""

import inspect
import logging
import shutil
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import nn

from aspectum.cores import cores, threads
from aspectum.errors import AspectumError
from aspectum.files import read_json
from aspectum.networks.settings import EncoderSettings, RecurrentSettings, TrainingSettings
from aspectum.runtime.devices import working_gpus
from aspectum.training.callbacks import BEST, HISTORY, LAST, BestEpoch, Progress, RunningMean
from aspectum.training.datamodule import DataModule
from aspectum.training.inputs import Inputs, Objective
from aspectum.training.lightning import LightningEnvironment, pl
from aspectum.training.module import NetworkModule
from aspectum.training.options import Epoch, FitLog, FitOptions

log = logging.getLogger(__name__)

_WARM_UP = 0.1  # of all steps, when annealing


def train_network(
    network: nn.Module,
    train: Inputs,
    dev: Inputs,
    objective: Objective,
    settings: TrainingSettings,
    options: FitOptions,
) -> FitLog:
    """Leaves the network on the CPU, with the weights and buffers of its best epoch.

    A network trained from scratch keeps its learning rate and is judged by the dev loss. One
    that is fine-tuned warms up, slows to a stop, and is judged by its dev score: its loss rises
    from overconfidence, which calibration undoes, long before its answers get worse. Only the
    second half of its epochs compete, since at a high rate a good dev score is mostly luck.
    """
    started, fine_tuning = time.perf_counter(), isinstance(settings, EncoderSettings)
    data = DataModule(train, dev, settings.batch_size, options.seed)
    steps = data.steps * settings.epochs // options.trainer.get("accumulate_grad_batches", 1)
    schedule = options.scheduler or (partial(_warm_up, steps) if settings.anneal else None)
    module = NetworkModule(network.train(), objective, settings, schedule)
    # A small network's step is too small to share, and one thread gives the same sums anywhere.
    with _workspace(options.workspace) as folder, _quiet(cores() if fine_tuning else 1), _plainly():
        try:
            trainer = pl.Trainer(**_arguments(settings, objective, options, folder))
        except (TypeError, ValueError) as error:
            raise AspectumError(f"Lightning refuses these settings: {error}") from error
        if resuming := (folder / LAST).is_file():
            log.info("Resuming the interrupted run from its last saved epoch.")
        last = folder / LAST if resuming else None
        trainer.fit(module, datamodule=data, ckpt_path=last, weights_only=True)
        history = read_json(folder / HISTORY, list[Epoch]) if (folder / HISTORY).is_file() else []
        best_epoch = int(history[-1]["epoch"]) if history else trainer.current_epoch
        if (folder / BEST).is_file():
            best = torch.load(folder / BEST, "cpu", weights_only=True)
            module.load_state_dict(best["state_dict"])
            best_epoch = best["epoch"] + 1
    network.cpu().float().eval().zero_grad()
    seconds = {"training": time.perf_counter() - started}
    return FitLog(history, seconds, {"best_epoch": best_epoch})


def _arguments(
    settings: TrainingSettings, objective: Objective, options: FitOptions, folder: Path
) -> dict[str, Any]:
    """Ours, and over them the user's."""
    given, fine_tuning = dict(options.trainer), isinstance(settings, EncoderSettings)
    if unknown := given.keys() - inspect.signature(pl.Trainer).parameters.keys():
        raise AspectumError(f"Lightning's Trainer has no argument '{min(unknown)}'.")
    devices = given.get("devices", 1)
    given["accelerator"] = _accelerator(given.get("accelerator", "auto"), devices, settings)
    name = options.monitor or objective.monitor or (objective.metrics[0] if fine_tuning else "loss")
    if name not in ("loss", *objective.metrics):
        raise AspectumError(f"monitor={name}: choose from loss, {', '.join(objective.metrics)}.")
    monitor, mode = f"dev_{name}", "min" if name == "loss" else "max"

    callbacks: list[Any] = [Progress(folder, options.last_epoch)]
    if settings.averaging:
        callbacks.append(RunningMean(settings.averaging))
    choosing = options.last_epoch is None and given.get("limit_val_batches") != 0
    if choosing and given.get("enable_checkpointing", not given.get("barebones")):
        first = given.get("max_epochs", settings.epochs) // 2 if fine_tuning else 0
        callbacks.append(BestEpoch(folder, monitor, mode, first, bool(settings.averaging)))
    if choosing and settings.patience:
        callbacks.append(
            pl.callbacks.EarlyStopping(
                monitor, patience=settings.patience, mode=mode, check_on_train_epoch_end=False
            )
        )
    callbacks += options.callbacks() if options.callbacks else []

    def has(kind: type) -> bool:
        return any(isinstance(each, kind) for each in callbacks)

    if given.get("enable_progress_bar", options.progress) and not has(pl.callbacks.ProgressBar):
        callbacks.append(pl.callbacks.TQDMProgressBar(refresh_rate=1 if fine_tuning else 20))
    ours = {
        "devices": 1,
        # Spawned, so that this process alone goes on to evaluate and write.
        "strategy": "auto" if devices == 1 else _QuietDDP(start_method="spawn"),
        # A SLURM job is one run, not one rank of a run.
        "plugins": [LightningEnvironment()],
        "max_epochs": settings.epochs,
        "gradient_clip_val": 1 if fine_tuning else None,
        "logger": (options.loggers and options.loggers()) or False,
        "enable_checkpointing": has(pl.callbacks.ModelCheckpoint),
        "enable_progress_bar": has(pl.callbacks.ProgressBar),
        "enable_model_summary": False,
        "num_sanity_val_steps": 0,
        "use_distributed_sampler": False,
    }
    if given.get("strategy") == "ddp":  # which would run the whole command again in each process
        del given["strategy"]
    return ours | given | {"callbacks": [*callbacks, *given.get("callbacks", ())]}


def _accelerator(asked: str, devices: Any, settings: TrainingSettings) -> str:
    """A GPU only gains once a step is large: for an encoder, and with CUDA for an LSTM too."""
    if asked not in ("auto", "gpu"):
        return asked
    kind, count = working_gpus()
    gains = EncoderSettings | RecurrentSettings if kind == "cuda" else EncoderSettings
    if asked == "auto" and not (count and (isinstance(settings, gains) or devices != 1)):
        return "cpu"
    if count < (wanted := devices if isinstance(devices, int) and devices > 0 else 1):
        raise AspectumError(
            f"The trainer asks for {wanted} GPU(s) but torch {torch.__version__} finds "
            f"{count}. Use trainer=cpu, or install a build of torch for your GPU and its driver."
        )
    return kind


def _warm_up(steps: int, optimizer: torch.optim.Optimizer) -> dict[str, Any]:
    def share(step: int) -> float:
        done = (step + 0.5) / max(steps, 1)
        return max(min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)), 0)

    return {"scheduler": torch.optim.lr_scheduler.LambdaLR(optimizer, share), "interval": "step"}


@contextmanager
def _workspace(folder: Path | None) -> Iterator[Path]:
    """It is kept only if a run can resume from it."""
    path = folder or Path(tempfile.mkdtemp())
    path.mkdir(exist_ok=True)
    try:
        yield path
    finally:
        if folder is None or not (path / LAST).is_file():
            shutil.rmtree(path)


@contextmanager
def _plainly() -> Iterator[None]:
    """Lightning's ways of ending as ours."""
    try:
        yield
    except pl.utilities.exceptions.SIGTERMException:  # it would end the program with status 0
        sys.exit(143)
    except SystemExit as stop:
        if stop.code == 1:  # what Lightning makes of Ctrl-C
            raise KeyboardInterrupt from stop
        raise
    except pl.utilities.exceptions.MisconfigurationException as error:
        raise AspectumError(f"Lightning refuses these settings: {error}") from error
    except torch.multiprocessing.ProcessRaisedException as error:
        _, ours, message = str(error).strip().rpartition(f"{AspectumError.__name__}: ")
        if ours:
            raise AspectumError(message) from error
        raise


@contextmanager
def _quiet(thread_count: int) -> Iterator[None]:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    logging.getLogger("pytorch_lightning.profilers").setLevel(
        logging.INFO
    )  # one that was asked for
    with warnings.catch_warnings(), threads(thread_count):
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        warnings.filterwarnings("ignore", category=RuntimeWarning)  # divergence has its error
        yield


class _QuietDDP(pl.strategies.DDPStrategy):
    def __setstate__(self, state: dict[str, object]) -> None:
        """Unpickling is the first thing that a spawned process does; this lasts for its life."""
        self.__dict__.update(state)
        self._quiet = _quiet(thread_count=1)
        self._quiet.__enter__()
