"""Aspect-based sentiment analysis with deep memory networks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from aspectum.errors import AspectumError

if TYPE_CHECKING:
    from aspectum.models.base import Model

__version__ = "0.2.0"
__all__ = ["AspectumError", "load"]


def load(folder: str | Path, *, bfloat16: bool = False) -> Model:
    """Open a model saved by `aspectum train` or `aspectum export`.

    `bfloat16` lets an encoder round its products, which is faster on hardware that has the type.
    """
    from aspectum.models.store import load_model  # late, so that --help needs no NumPy

    model = load_model(Path(folder).expanduser())
    if bfloat16:
        model.use_bfloat16()
    return model
