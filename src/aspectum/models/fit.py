"""What a fit is given besides its examples, and what it hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from aspectum.errors import AspectumError
from aspectum.example import Example
from aspectum.settings import Count, Settings

Epoch = dict[str, float]  # epoch, train_loss, dev_loss, dev_accuracy


class TrainerSettings(Settings, frozen=True):
    accelerator: Literal["auto", "cpu", "gpu"] = "auto"
    devices: Count = 1
    precision: Literal["32-true", "16-mixed", "bf16-mixed"] = "32-true"


@dataclass(frozen=True)
class FitOptions:
    """How to run a fit, and what it may learn from besides the training set."""

    seed: int = 0
    trainer: TrainerSettings = field(default_factory=TrainerSettings)
    resume_file: Path | None = None  # where an interrupted fit leaves its last epoch
    progress: bool = False
    on_epoch: Callable[[list[Epoch]], None] | None = None  # gets the history so far
    extra: Sequence[Example] = ()  # labelled, from other data sets
    unlabelled: Sequence[Example] = ()

    def refuse_devices(self) -> None:
        """For a model that Lightning does not train, so that the setting is not ignored."""
        if self.trainer.accelerator == "gpu" or self.trainer.devices > 1:
            raise AspectumError("Only neural models use a GPU or several devices; use trainer=cpu.")


@dataclass
class FitLog:
    history: list[Epoch] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # of the fit's parts
    details: dict[str, Any] = field(default_factory=dict)  # JSON values, kept in the run record
