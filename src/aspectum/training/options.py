"""What a fit is given besides its documents, and what it hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from aspectum.errors import AspectumError
from aspectum.records import Document

Epoch = dict[str, float]  # epoch, train_loss, dev_loss and the task's dev scores
Monitor = Literal["loss", "accuracy", "macro_f1", "f1"]

_FOR_ANY_MODEL = [("accelerator", "auto"), ("accelerator", "cpu"), ("devices", 1)]


@dataclass(frozen=True)
class FitOptions:
    """How to run a fit, and what it may learn from besides the training set."""

    seed: int = 0
    extra: Sequence[Document] = ()  # labelled, from other data sets
    unlabelled: Sequence[Document] = ()
    warm_start: bool = False  # go on from the weights that the model has
    refit_of: Any = None  # a fitted model, whose choices on dev are repeated and not made anew

    trainer: Mapping[str, Any] = field(default_factory=dict)  # arguments of Lightning's Trainer
    monitor: Monitor | None = None  # the dev score that chooses the epoch
    last_epoch: int | None = None  # stop there and keep it, whatever the dev score
    callbacks: Callable[[], list[Any]] | None = None
    scheduler: Callable[[Any], Any] | None = None  # from the optimiser to its schedule
    loggers: Callable[[], list[Any]] | None = None
    workspace: Path | None = None  # where an interrupted fit leaves its last epoch
    progress: bool = False

    @property
    def device(self) -> str:
        """For the models that predict meanwhile, such as a teacher."""
        return "cpu" if self.trainer.get("accelerator") == "cpu" else "auto"

    def refuse_lightning(self) -> None:
        """For a model that Lightning does not train, so that no setting is ignored."""
        flags = [
            f"trainer.{key}={value}"
            for key, value in self.trainer.items()
            if (key, value) not in _FOR_ANY_MODEL and key != "precision"
        ]
        flags += [name for name in ("monitor", "callbacks", "scheduler") if getattr(self, name)]
        if flags:
            raise AspectumError(f"Only neural models use {flags[0]}; leave it out.")


@dataclass
class FitLog:
    history: list[Epoch] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # of the fit's parts
    details: dict[str, Any] = field(default_factory=dict)  # JSON values, kept in the run record
