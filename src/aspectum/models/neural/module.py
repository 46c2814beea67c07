"""The Lightning module that trains any of the networks."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor, nn

from aspectum.errors import AspectumError
from aspectum.models.fit import Epoch
from aspectum.models.neural.batches import scoring_rows, training_rows
from aspectum.models.neural.inputs import Inputs, TrainingSettings

_AVERAGE_EVERY = 4  # steps
_WARM_UP = 0.1  # of all steps, when fine-tuning
_LONGEST_GRADIENT = 1.0  # when fine-tuning

Step = tuple[tuple[Any, ...], Any, float]  # the network's inputs, the targets, the loss's factor


class Classifier(pl.LightningModule):
    """Keeps a running mean of the weights, and the mean that did best on dev.

    A network trained from scratch keeps its learning rate and is judged by the dev loss. One
    that is fine-tuned warms up, slows to a stop, and is judged by dev accuracy: its loss rises
    from overconfidence, which calibration undoes, long before its answers get worse. Only the
    second half of its epochs compete, since at a high rate a good dev score is mostly luck.

    All its progress is in its state dict, which is what a resumed run reads and what
    distributed training hands back.
    """

    def __init__(
        self,
        network: nn.Module,
        inputs: Inputs,
        settings: TrainingSettings,
        seed: int,
        *,
        fine_tuning: bool = False,
    ) -> None:
        super().__init__()
        self.fine_tuning = fine_tuning
        self.inputs, self.settings, self.seed = inputs, settings, seed
        self.network = network
        self.averaged, self.best = _frozen_copy(network), _frozen_copy(network)
        weights = (
            None if inputs.class_weights is None else torch.tensor(inputs.class_weights).float()
        )
        self.loss = nn.CrossEntropyLoss(weights, reduction="sum")
        self.history: list[Epoch] = []
        self.steps = math.ceil(inputs.train_size / settings.batch_size)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "_current_fx_name":  # Lightning sets it 40 times a step; torch's way is slow
            self.__dict__[name] = value
        else:
            super().__setattr__(name, value)

    def get_extra_state(self) -> list[Epoch]:
        return self.history

    def set_extra_state(self, state: list[Epoch]) -> None:
        self.history = state

    @property
    def best_epoch(self) -> int:
        if self.fine_tuning:
            settled = self.history[self.settings.epochs // 2 :] or self.history[-1:]
            return int(max(settled, key=itemgetter("dev_accuracy", "epoch"))["epoch"])
        return int(min(self.history, key=itemgetter("dev_loss"))["epoch"])

    def configure_optimizers(self) -> torch.optim.Optimizer:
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
        groups = [
            {"params": parameters, "lr": settings.learning_rate * share, "share": share}
            for share, parameters in by_share.items()
        ]
        optimizer = torch.optim.AdamW if settings.optimizer == "adam" else torch.optim.SGD
        # A fused optimiser unscales float16's gradients itself, too late for them to be clipped.
        fused = not (self.fine_tuning and self.trainer.precision == "16-mixed")
        return optimizer(groups, weight_decay=settings.weight_decay, fused=fused)

    def train_dataloader(self) -> "_Steps":
        return _Steps(self._training_steps, self.steps)

    def _training_steps(self) -> Iterator[Step]:
        # Seeded by the epoch, so that a resumed run continues exactly as it would have.
        random = np.random.default_rng([self.seed, self.current_epoch])
        rank, processes = self.global_rank, self.trainer.world_size
        torch.manual_seed(int(random.integers(2**62)) + rank)
        self.inputs.renew(random)
        lengths = self.inputs.lengths[: self.inputs.train_size]
        for rows in training_rows(lengths, self.settings.batch_size, random):
            # Processes split each batch. One left without a row still has to take the step.
            mine = rows[rank::processes]
            factor = processes / len(rows) if len(mine) else 0.0
            yield self._step(mine if len(mine) else rows[:1], factor)

    def val_dataloader(self) -> "_Steps":
        return _Steps(self._dev_steps, len(self._dev_rows()))

    def _dev_rows(self) -> list[np.ndarray]:
        # Every process scores the whole dev set, so each example counts once and all agree.
        first = self.inputs.train_size
        return [first + rows for rows in scoring_rows(self.inputs.lengths[first:])]

    def _dev_steps(self) -> Iterator[Step]:
        return (self._step(rows, 1.0) for rows in self._dev_rows())

    def _step(self, rows: np.ndarray, factor: float) -> Step:
        return *self.inputs.batch(rows), factor

    def transfer_batch_to_device(
        self, batch: Step, device: torch.device, dataloader_idx: int
    ) -> Step:
        arrays, targets, factor = batch
        tensors = tuple(torch.from_numpy(array).to(device) for array in arrays)
        return tensors, torch.from_numpy(targets).to(device), factor

    def on_train_epoch_start(self) -> None:
        self._train_loss = torch.zeros((), device=self.device)
        self._dev_totals = np.zeros(3)  # loss, right answers, examples
        pairs = zip(self.averaged.parameters(), self.network.parameters(), strict=True)
        self._pairs = [(mean, current) for mean, current in pairs if current.requires_grad]

    def training_step(self, batch: Step, batch_idx: int) -> Tensor:
        tensors, targets, factor = batch
        if self.fine_tuning:
            self._set_rate(self.current_epoch * self.steps + batch_idx)
        loss = self._training_loss(tensors, targets) * factor
        self._train_loss.add_(loss.detach())
        return loss

    def _training_loss(self, tensors: tuple[Tensor, ...], targets: Tensor) -> Tensor:
        logits = self.network(*tensors)
        if not (consistency := getattr(self.settings, "consistency", 0)):
            return self.loss(logits, targets)
        # R-Drop (Liang et al. 2021): two passes with different dropout should agree.
        first, second = logits.log_softmax(1), self.network(*tensors).log_softmax(1)
        divergence = ((first.exp() - second.exp()) * (first - second)).sum()
        return (
            self.loss(first, targets) + self.loss(second, targets)
        ) / 2 + consistency * divergence

    def _set_rate(self, step: int) -> None:
        done = (step + 0.5) / (self.steps * self.settings.epochs)
        rate = self.settings.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = rate * group["share"]

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        if self.fine_tuning:  # Lightning's own clipping refuses a fused optimiser in bfloat16
            nn.utils.clip_grad_norm_(self.network.parameters(), _LONGEST_GRADIENT)

    def on_train_batch_end(self, outputs: Any, batch: Step, batch_idx: int) -> None:
        if (self.steps - 1 - batch_idx) % _AVERAGE_EVERY:  # counted so that the last step is in
            return
        taken = self.current_epoch * self.steps + batch_idx + 1
        span = min(self.settings.averaging * self.steps, taken / 2)  # forgets the random start
        with torch.no_grad():
            for mean, current in self._pairs:
                mean.lerp_(current, _AVERAGE_EVERY / max(span, _AVERAGE_EVERY))

    def validation_step(self, batch: Step, batch_idx: int) -> None:
        tensors, targets, _ = batch
        logits = self.averaged(*tensors).float()
        loss = self.loss(logits, targets)
        self._dev_totals += loss.item(), (logits.argmax(1) == targets).sum().item(), len(targets)

    def on_validation_epoch_end(self) -> None:
        train_loss = float(self.trainer.strategy.reduce(self._train_loss, reduce_op="mean"))
        dev_loss, dev_accuracy, _ = (self._dev_totals / self._dev_totals[2]).tolist()
        epoch = self.current_epoch + 1
        if not math.isfinite(dev_loss):
            raise AspectumError(f"Training diverged in epoch {epoch}; lower model.learning_rate.")
        self.history.append(
            {
                "epoch": epoch,
                "train_loss": train_loss / self.steps,
                "dev_loss": dev_loss,
                "dev_accuracy": dev_accuracy,
            }
        )
        if self.best_epoch == epoch:
            self.best.load_state_dict(self.averaged.state_dict())
        elif self.settings.patience and epoch - self.best_epoch >= self.settings.patience:
            self.trainer.should_stop = True


def _frozen_copy(network: nn.Module) -> nn.Module:
    shared = {id(buffer): buffer for buffer in network.buffers()}  # fixed word vectors
    shared |= {id(each): each for each in network.parameters() if not each.requires_grad}
    return copy.deepcopy(network, shared).requires_grad_(False)


class _Steps:
    """A data loader without DataLoader's cost per batch."""

    def __init__(self, steps: Callable[[], Iterator[Step]], count: int) -> None:
        self._steps, self._count = steps, count

    def __iter__(self) -> Iterator[Step]:
        return self._steps()

    def __len__(self) -> int:
        return self._count
