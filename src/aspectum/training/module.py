"""The LightningModule that trains every network."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from aspectum.errors import AspectumError
from aspectum.networks.batch import Batch
from aspectum.networks.settings import TrainingSettings
from aspectum.runtime.fold_training import fold_agrees, folded
from aspectum.training.datamodule import Step
from aspectum.training.inputs import Objective
from aspectum.training.lightning import pl
from aspectum.training.options import Epoch


class NetworkModule(pl.LightningModule):
    """Logs `train_loss`, `dev_loss` and the objective's scores, such as `dev_accuracy`."""

    def __init__(
        self,
        network: nn.Module,
        objective: Objective,
        settings: TrainingSettings,
        scheduler: Callable[[torch.optim.Optimizer], Any] | None = None,
    ) -> None:
        super().__init__()
        self.network, self.objective, self.settings = network, objective, settings
        self.scheduler = scheduler
        self.history: list[Epoch] = []
        self.folds: bool | None = None  # whether the folded hops stand in; tried on the first batch

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "_current_fx_name":  # Lightning sets it 40 times a step; torch's way is slow
            self.__dict__[name] = value
        else:
            super().__setattr__(name, value)

    def forward(self, batch: Batch) -> Any:
        return folded(self.network, batch) if self.folds else self.network(batch)

    def configure_optimizers(self) -> Any:
        """A module's `learning_rates` gives some of its parts a share of the usual rate."""
        settings, by_share = self.settings, defaultdict(list)
        shares = {
            f"{path}.{part}.".lstrip("."): share
            for path, module in self.network.named_modules()
            for part, share in getattr(module, "learning_rates", {}).items()
        }
        for name, parameter in self.network.named_parameters():
            found = (share for part, share in shares.items() if f"{name}.".startswith(part))
            by_share[next(found, 1.0)].append(parameter)
        groups = [{"params": own, "lr": settings.learning_rate * s} for s, own in by_share.items()]
        kind = torch.optim.AdamW if settings.optimizer == "adam" else torch.optim.SGD
        # A fused optimiser unscales float16's gradients itself: too late to clip them, and wrongly
        # on Apple's GPU. None, unlike False, leaves torch its next fastest way.
        fused = None if self.trainer.precision == "16-mixed" else True
        optimizer = kind(groups, weight_decay=settings.weight_decay, fused=fused)
        if self.scheduler is None:
            return optimizer
        schedule = self.scheduler(optimizer)
        schedule = schedule if isinstance(schedule, dict) else {"scheduler": schedule}
        return {"optimizer": optimizer, "lr_scheduler": {"monitor": "dev_loss", **schedule}}

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: Any = None, gradient_clip_algorithm: Any = None
    ) -> None:
        if gradient_clip_val:  # Lightning's own refuses a fused optimiser in bfloat16
            by_value = gradient_clip_algorithm == "value"
            clip = nn.utils.clip_grad_value_ if by_value else nn.utils.clip_grad_norm_
            clip(self.network.parameters(), gradient_clip_val)

    def on_train_start(self) -> None:
        for logger in self.loggers:  # what a resumed run had done
            for epoch in self.history:
                logger.log_metrics(
                    epoch, int(epoch["epoch"] * self.trainer.num_training_batches) - 1
                )

    def on_train_epoch_start(self) -> None:
        self._losses: list[Tensor] = []

    def training_step(self, step: Step, batch_idx: int) -> Tensor:
        if self.folds is None:
            self.folds = fold_agrees(self.network, step.inputs)
        outputs = self(step.inputs)
        loss = self.objective.loss(outputs, step.targets)
        if self.settings.consistency:
            again = self(step.inputs)
            loss = (loss + self.objective.loss(again, step.targets)) / 2
            loss = loss + self.settings.consistency * self.objective.divergence(outputs, again)
        loss = loss * step.factor
        self._losses.append(loss.detach())
        if self.loggers:  # it costs a twentieth of a small network's step
            self.log("step_loss", loss, batch_size=1)
        return loss

    def on_validation_epoch_start(self) -> None:
        self._dev_loss, self._dev_size, self._tallies = 0.0, 0, list[np.ndarray]()

    def validation_step(self, step: Step, batch_idx: int) -> None:
        outputs = self(step.inputs)
        self._dev_loss += self.objective.loss(outputs, step.targets).item()
        self._dev_size += len(step.targets[0] if isinstance(step.targets, tuple) else step.targets)
        self._tallies.append(self.objective.tally(outputs, step.targets))

    def on_validation_epoch_end(self) -> None:
        if self.trainer.sanity_checking:
            return
        if not math.isfinite(self._dev_loss):
            number = self.current_epoch + 1
            raise AspectumError(f"Training diverged in epoch {number}; lower model.learning_rate.")
        train_loss = self.trainer.strategy.reduce(torch.stack(self._losses).mean())
        scores = self.objective.scores(np.sum(self._tallies, axis=0))
        epoch = {
            "epoch": self.current_epoch + 1,
            "train_loss": float(train_loss),
            "dev_loss": float(np.float32(self._dev_loss / max(self._dev_size, 1))),
            **{f"dev_{name}": float(value) for name, value in scores.items()},
        }
        self.history.append(epoch)
        self.log_dict({name: float(value) for name, value in epoch.items()}, prog_bar=True)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["history"] = self.history

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history = checkpoint["history"]
