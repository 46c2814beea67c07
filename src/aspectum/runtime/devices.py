"""Which device a network runs on."""

import warnings
from functools import cache
from importlib.metadata import version

from aspectum.errors import AspectumError


@cache
def working_gpus() -> tuple[str, int]:
    """Their kind and number. Counting alone would take a card whose driver is too old."""
    if version("torch").endswith("+cpu"):  # which spares the import
        return "cpu", 0
    import torch

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        mps = int(torch.backends.mps.is_available())
        for kind, count in (("cuda", torch.cuda.device_count()), ("mps", mps)):
            try:
                if count and (torch.ones(1, device=kind) + 1).item() == 2:
                    return kind, count
            except RuntimeError, AssertionError:
                continue
    return "cpu", 0


def prediction_device(asked: str, *, large: bool) -> str:
    """Only an encoder is worth a GPU's start-up unasked."""
    if asked == "auto":
        return "cuda" if large and working_gpus()[0] == "cuda" else "cpu"
    kind, _, number = asked.partition(":")
    if kind not in ("cpu", "cuda", "mps") or not (number or "0").isdecimal():
        raise AspectumError(f"There is no device '{asked}'. Choose from auto, cpu, cuda, mps.")
    if kind != "cpu" and (working_gpus()[0] != kind or int(number or 0) >= working_gpus()[1]):
        raise AspectumError(f"torch {version('torch')} finds no working device '{asked}'.")
    return "cpu" if kind == "cpu" else asked
