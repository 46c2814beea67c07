"""What runs a network's batches: its torch module, or a fast path that agrees with that."""

import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from aspectum import pretrained
from aspectum.cores import cores
from aspectum.files import atomic_file, cache_folder
from aspectum.networks.batch import Batch
from aspectum.networks.passages import Tokens
from aspectum.networks.settings import EncoderSettings, MemNetSettings, NetworkSettings
from aspectum.runtime.fold import FoldEngine, foldable
from aspectum.runtime.graph import GraphEngine, export
from aspectum.runtime.probes import Probe

if TYPE_CHECKING:
    from torch import nn

log = logging.getLogger(__name__)

FOLD = b"fold"  # in place of a graph


class Engine(Protocol):
    def prepare(self, tokens: Tokens) -> Tokens:
        """Work that many batches share."""

    def __call__(self, batch: Batch) -> Any:
        """The network's outputs, as NumPy arrays."""


class TorchEngine:
    def __init__(self, network: nn.Module, *, mixed: bool = False) -> None:
        self.network, self.mixed = network, mixed

    def prepare(self, tokens: Tokens) -> Tokens:
        return tokens

    def __call__(self, batch: Batch) -> Any:
        import torch

        from aspectum.networks.network import tensors

        device = next(self.network.parameters()).device
        half = torch.bfloat16
        if device.type == "mps" or (
            device.type == "cuda" and not torch.cuda.is_bf16_supported(False)
        ):
            half = torch.float16
        with torch.inference_mode(), torch.autocast(device.type, half, enabled=self.mixed):
            outputs = self.network(tensors(batch, device))
        if isinstance(outputs, tuple):
            return tuple(each.cpu().numpy() for each in outputs)
        return outputs.cpu().numpy()


def remembered(key: str) -> bytes | None:
    """The fast path that was found for this source code, these settings and these shapes."""
    for folder in (cache_folder(), pretrained.FOLDER):  # the package has its own model's
        with suppress(OSError):
            return (folder / "graphs" / key).read_bytes()
    return None


def fast_engine(
    key: str,
    settings: NetworkSettings,
    weights: Mapping[str, np.ndarray],
    module: Callable[[], nn.Module],
    probes: Callable[[], Sequence[Probe]],
) -> Engine:
    """The fastest that agrees with the module. One that did before is used without torch."""

    def engine(path: bytes) -> Engine:
        if path == FOLD and isinstance(settings, MemNetSettings):
            return FoldEngine(weights, settings)
        return GraphEngine(path, weights, cores() if isinstance(settings, EncoderSettings) else 1)

    known = remembered(key)
    # Once the networks are imported, a program may have changed them without touching a file.
    if known and "aspectum.networks.network" not in sys.modules:
        with suppress(Exception):  # a damaged cache; what follows replaces it
            return engine(known)

    plain, tried = TorchEngine(module()), probes()
    expected = [plain(batch(tokens)) for tokens, batch in tried]
    candidates: list[Callable[[], bytes]] = [lambda: known] if known else []
    if isinstance(settings, MemNetSettings) and foldable(settings):
        candidates.append(lambda: FOLD)
    candidates.append(lambda: export(plain.network, tried[0][1](tried[0][0])))
    for candidate in candidates:
        try:
            fast = engine(path := candidate())
            found = [fast(batch(fast.prepare(tokens))) for tokens, batch in tried]
        except Exception as error:  # noqa: BLE001 (a user's module may hold any operation)
            log.debug("No fast path: %s", error)
            continue
        if all(map(_close, found, expected, strict=True)):
            if path != known:
                _remember(key, path)
            return fast
    return plain


def _close(found: Any, expected: Any) -> bool:
    if isinstance(expected, tuple):
        return all(map(_close, found, expected, strict=True))
    return found.shape == expected.shape and np.allclose(found, expected, 1e-4, 1e-4)


def _remember(key: str, path: bytes) -> None:
    with suppress(OSError), atomic_file(cache_folder() / "graphs" / key) as draft:
        draft.write_bytes(path)
