"""The DataModule: a task's rows as batches of like length."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch

from aspectum.networks.batch import scoring_rows, training_rows
from aspectum.training.inputs import Inputs
from aspectum.training.lightning import pl

_DEV_TOKENS = 4096  # in a batch


class Step(NamedTuple):
    inputs: Any  # a Batch, for all but the classical MLP
    targets: Any
    factor: float  # of the summed loss


class DataModule(pl.LightningDataModule):
    def __init__(self, train: Inputs, dev: Inputs, batch_size: int, seed: int) -> None:
        super().__init__()
        self.train, self.dev, self.batch_size, self.seed = train, dev, batch_size, seed
        self.steps = math.ceil(len(train.lengths) / batch_size)  # in an epoch

    def train_dataloader(self) -> _Loader:
        return _Loader(self._training_steps, self.steps)

    def _training_steps(self) -> Iterator[Step]:
        assert self.trainer is not None
        # Seeded by the epoch, so that a resumed run continues exactly as it would have.
        random = np.random.default_rng([self.seed, self.trainer.current_epoch])
        rank, processes = self.trainer.global_rank, self.trainer.world_size
        torch.manual_seed(int(random.integers(2**62)) + rank)
        self.train.renew(random)
        for rows in training_rows(self.train.lengths, self.batch_size, random):
            # Processes split each batch. One left without a row still has to take the step.
            mine = rows[rank::processes]
            factor = processes / len(rows) if len(mine) else 0.0
            yield Step(*self.train.batch(mine if len(mine) else rows[:1]), factor)

    def val_dataloader(self) -> _Loader:
        # Every process scores the whole dev set, so each example counts once and all agree.
        batches = list(scoring_rows(self.dev.lengths, _DEV_TOKENS))
        return _Loader(lambda: (Step(*self.dev.batch(rows), 1) for rows in batches), len(batches))

    def transfer_batch_to_device(
        self, batch: Step, device: torch.device, dataloader_idx: int
    ) -> Step:
        inputs, targets, factor = batch
        dtype = self.trainer.lightning_module.dtype if self.trainer else torch.float32

        def moved(array: Any) -> torch.Tensor:
            tensor = torch.as_tensor(array, device=device)
            return tensor.to(dtype) if tensor.is_floating_point() else tensor

        def all_moved(part: Any) -> Any:
            return type(part)(*map(moved, part)) if isinstance(part, tuple) else moved(part)

        return Step(all_moved(inputs), all_moved(targets), factor)


class _Loader:
    """An iterable with a length is all that Lightning needs, and costs less than a DataLoader."""

    def __init__(self, steps: Callable[[], Iterator[Step]], count: int) -> None:
        self._steps, self._count = steps, count

    def __iter__(self) -> Iterator[Step]:
        return self._steps()

    def __len__(self) -> int:
        return self._count
