"""Lightning's callbacks, with the few changes that our training needs."""

import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from aspectum.files import write_json
from aspectum.training.lightning import pl

BEST, LAST, HISTORY = "best.ckpt", "last.ckpt", "history.json"
SAVE_INTERVAL = 1.0  # seconds; shorter epochs would spend a good share of their time saving
_AVERAGE_EVERY = 4  # steps


class RunningMean(pl.callbacks.WeightAveraging):
    """The weights that are scored and kept are a mean over about this many epochs."""

    def __init__(self, epochs: float) -> None:
        super().__init__(use_buffers=False, multi_avg_fn=self._blend)
        self.epochs, self.steps = epochs, 1

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self.steps = -int(-trainer.num_training_batches // trainer.accumulate_grad_batches)
        if self._average_model:  # it was copied before a precision such as 64-true took effect
            self._average_model.to(next(pl_module.parameters()).dtype)

    def should_update(self, step_idx: int | None = None, epoch_idx: int | None = None) -> bool:
        if step_idx is None:
            return False
        return (self.steps - 1 - step_idx % self.steps) % _AVERAGE_EVERY == 0  # the last step is in

    def _blend(self, means: list[Tensor], weights: list[Tensor], count: Tensor) -> None:
        span = min(self.epochs * self.steps / _AVERAGE_EVERY, (int(count) + 1) / 2)  # of updates
        torch._foreach_lerp_(means, weights, 1 / max(span, 1))  # so the random start is forgotten


class BestEpoch(pl.callbacks.ModelCheckpoint):
    """Keeps the best epoch from `first` on. Where only late ones compete, the later wins a tie."""

    def __init__(self, folder: Path, monitor: str, mode: str, first: int, averaged: bool) -> None:
        super().__init__(
            folder,
            Path(BEST).stem,
            monitor,
            mode=mode,
            save_weights_only=not averaged,  # the mean is only written into a whole checkpoint
            save_on_train_epoch_end=False,
            enable_version_counter=False,
        )
        self.first = first

    def check_monitor_top_k(self, trainer: pl.Trainer, current: Tensor | None = None) -> bool:
        if trainer.current_epoch < self.first:
            return False
        tied = self.first > 0 and current == self.best_model_score
        return bool(tied) or super().check_monitor_top_k(trainer, current)


class Progress(pl.Callback):
    """Leaves what a resumed run starts from, and what a distributed one hands back.

    ModelCheckpoint's timer would save within an epoch, from where no run repeats exactly.
    """

    def __init__(self, folder: Path, last_epoch: int | None) -> None:
        self.folder, self.last_epoch, self.saved_at = folder, last_epoch, time.monotonic()

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        done = trainer.current_epoch + 1
        trainer.should_stop |= done == self.last_epoch
        due = trainer.strategy.broadcast(time.monotonic() - self.saved_at >= SAVE_INTERVAL)
        if due and not trainer.should_stop and done != trainer.max_epochs:
            trainer.save_checkpoint(draft := self.folder / f"{LAST}.partial", weights_only=False)
            if trainer.is_global_zero:
                draft.replace(self.folder / LAST)
            self.saved_at = time.monotonic()

    def on_train_end(self, trainer: pl.Trainer, pl_module: Any) -> None:
        if trainer.is_global_zero:
            write_json(self.folder / HISTORY, pl_module.history)
