"""Arrays as models use them: kept in a safetensors file, and turned into probabilities."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from aspectum.errors import AspectumError


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    path.write_bytes(save({name: np.asarray(array, order="C") for name, array in arrays.items()}))


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    check_arrays(path)
    return load_file(path)


def check_arrays(path: Path) -> None:
    path.stat()  # its error names the file
    try:
        safe_open(path, "numpy")
    except SafetensorError as error:
        raise AspectumError(f"{path} is damaged or cut off: {error}") from error


def softmax(logits: np.ndarray) -> np.ndarray:
    """Over the last axis. SciPy's would add a third of a second to every prediction command."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(axis=-1, keepdims=True)
