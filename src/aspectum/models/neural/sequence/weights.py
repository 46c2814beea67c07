"""A torch module's weights in a safetensors file."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import nn

from aspectum.errors import AspectumError
from aspectum.models.arrays import read_arrays, write_arrays

M = TypeVar("M", bound=nn.Module)


def set_weights(module: nn.Module, arrays: Mapping[str, np.ndarray]) -> None:
    module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()}, False)


def save_weights(module: nn.Module, path: Path) -> None:
    write_arrays(path, {name: each.cpu().numpy() for name, each in module.state_dict().items()})


def load_weights(build: Callable[[], M], path: Path) -> M:
    arrays = read_arrays(path)
    with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay as they were
        module = build()
    expected = {name: tuple(each.shape) for name, each in module.state_dict().items()}
    if {name: array.shape for name, array in arrays.items()} != expected:
        raise AspectumError(f"{path.parent} is damaged: its weights do not fit its settings.")
    set_weights(module, arrays)
    return module
