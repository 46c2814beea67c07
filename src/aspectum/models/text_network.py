"""A network together with its vocabulary: built, trained, run and stored in one way for all."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from aspectum.arrays import check_arrays, read_arrays, write_arrays
from aspectum.errors import AspectumError
from aspectum.files import digest
from aspectum.models.migrations import WEIGHTS, read_weights
from aspectum.models.registry import load_plugins, registered, resolved
from aspectum.networks.batch import Batch
from aspectum.networks.passages import Tokens
from aspectum.networks.settings import EncoderSettings, MemNetSettings
from aspectum.networks.vocabulary import ENCODER_FOLDER, Subwords, Words
from aspectum.provenance import code_hash, source_hash
from aspectum.runtime.devices import prediction_device
from aspectum.runtime.engines import Engine, TorchEngine, fast_engine, remembered
from aspectum.runtime.executor import Parallelism, execute
from aspectum.runtime.fold import FoldEngine, foldable
from aspectum.runtime.probes import probes
from aspectum.training.inputs import Inputs, Objective
from aspectum.training.options import FitLog, FitOptions
from aspectum.vectors.table import WordVectors

if TYPE_CHECKING:
    from aspectum.networks.network import Network


_TUNING, _ENCODER = "backbone.tuning.weight", "backbone.encoder."


class TextNetwork:
    reopen: Any = None  # for the executor: its batches stay in this process

    def __init__(self, head: Any, settings: Any, vectors: WordVectors | None) -> None:
        self.head, self.settings, self.vectors = head, settings, vectors
        self.is_large = isinstance(settings, EncoderSettings)
        self.vocabulary = Subwords(settings) if self.is_large else Words(settings, vectors)
        self.classes: Any = 0  # what the head is told about its outputs
        self.device, self.mixed = "cpu", False
        self.weights: dict[str, np.ndarray] = {}  # as loaded; an encoder's own stay in its folder
        self._folder: Path | None = None
        self._module: Network | None = None
        self._engine: Engine | None = None
        self._lock = RLock()

    @property
    def module(self) -> Network:
        """From here on it also makes the predictions, so that a change to it takes effect."""
        with self._lock:
            network = self._trained_module().to(self.device)
            self._engine = TorchEngine(network, mixed=self.mixed)
            return network

    def weight(self, name: str) -> np.ndarray:
        return self._module.state_dict()[name].cpu().numpy() if self._module else self.weights[name]

    def _trained_module(self) -> Network:
        with self._lock:
            if self._module is None:
                import torch

                with torch.random.fork_rng(devices=[]):  # the caller's random numbers stay
                    network = self._build()
                self._set_weights(network, self.weights, f"{self._folder} is damaged")
                self._module = network.eval()
            return self._module

    def _build(self) -> Network:
        from aspectum.networks import backbones, network

        settings = self.settings
        backbone: Any
        if isinstance(self.vocabulary, Words):
            kind = backbones.Embedding if settings.backbone == "vectors" else backbones.Recurrent
            backbone = kind(settings, self.vocabulary)
        else:
            from aspectum.networks.encoder import Encoder, PairEncoder  # loads transformers

            encoder = PairEncoder if settings.backbone == "pair_encoder" else Encoder
            backbone = encoder(settings, self.vocabulary, self._folder)
        if hasattr(settings, "score"):
            load_plugins()
        return network.Network(
            backbone, resolved(self.head)(backbone.width, self.classes, settings)
        )

    @staticmethod
    def _set_weights(network: Network, weights: dict[str, np.ndarray], problem: str) -> None:
        import torch

        shapes = {n: w.shape for n, w in network.state_dict().items() if not n.startswith(_ENCODER)}
        if shapes != {name: each.shape for name, each in weights.items()}:
            raise AspectumError(f"{problem}: its weights do not fit its settings.")
        network.load_state_dict({n: torch.tensor(w) for n, w in weights.items()}, strict=False)

    def change(self, settings: Any) -> None:
        """Other settings to go on training with. Those that would change a shape fail in `fit`."""
        for name in ("backbone", "text", "embedding_dim", "encoder"):
            if getattr(settings, name, None) != getattr(self.settings, name, None):
                raise AspectumError(f"init= keeps the saved model's {name}; leave it as it is.")
        self.settings = self.vocabulary.settings = settings

    def fit(
        self, train: Inputs, dev: Inputs, objective: Objective, classes: Any, options: FitOptions
    ) -> FitLog:
        """The vocabulary has been extended to the training texts."""
        import torch

        from aspectum.training.trainer import train_network  # loads Lightning

        self.classes, self._folder = classes, self._folder if options.warm_start else None
        torch.manual_seed(options.seed)
        network: Any = self._build()
        if options.warm_start:
            weights = dict(self.weights)
            if _TUNING in (fresh := network.state_dict()):  # new words follow the known ones
                known = weights.get(_TUNING, fresh[_TUNING][:0].numpy())
                weights[_TUNING] = np.concatenate([known, fresh[_TUNING][len(known) :]])
            self._set_weights(
                network, weights, f"init={self._folder} cannot go on with these changes"
            )
        if self.is_large:
            network.backbone.freeze(self.settings.frozen_layers)
        log = train_network(network, train, dev, objective, self.settings, options)
        self._module, self.weights, self._engine = network, _own_weights(network), None
        if isinstance(self.settings, MemNetSettings) and foldable(self.settings):
            self.engine  # noqa: B018 (the check is quick now, and spares the first predict torch)
        self.use(options.device)
        self._engine = TorchEngine(self.module, mixed=self.mixed)
        return log

    def use(self, device: str, *, bfloat16: bool = False) -> None:
        self.device = prediction_device(device, large=self.is_large)
        self.mixed = self.is_large and (bfloat16 or self.device != "cpu")
        if self._engine or self.mixed or self.device != "cpu":
            self._engine = TorchEngine(self.module, mixed=self.mixed)

    @property
    def engine(self) -> Engine:
        with self._lock:
            if self._engine is None:
                weights = dict(self.weights)
                if self.is_large and self._folder:
                    own = read_arrays(self._folder / ENCODER_FOLDER / "model.safetensors")
                    weights |= {_ENCODER + name: each for name, each in own.items()}
                tried = partial(probes, self.vocabulary)
                self._engine = fast_engine(
                    self.key, self.settings, weights, self._trained_module, tried
                )
            return self._engine

    @property
    def key(self) -> str:
        """Of all that decides the arithmetic, but for the weights' values."""
        own = [code_hash(each) for each in registered.values()]
        shapes = {name: each.shape for name, each in self.weights.items()}
        config = getattr(self.vocabulary, "config", None)
        settings = msgspec.to_builtins(self.settings)
        source = source_hash("networks", "runtime")
        return digest([source, own, str(self.head), settings, self.classes, shapes, config])

    @property
    def parallelism(self) -> Parallelism:
        if self.is_large or self.device != "cpu":
            return "none"
        return "processes" if isinstance(self.engine, FoldEngine) else "threads"

    @property
    def batch_tokens(self) -> int:
        """When predicting. On a CPU, a batch should stay in the processor's cache."""
        if self.device != "cpu":
            return 16_384
        if self.is_large:
            return 1024
        return 8192 if self.settings.backbone == "vectors" else 2048 // self.settings.layers

    def tokenise(self, texts: list[str]) -> Tokens:
        return self.engine.prepare(self.vocabulary.tokenise(texts))

    def run[T](self, batches: Iterable[tuple[T, Batch]]) -> Iterator[tuple[T, Any]]:
        """The outputs for batches of `tokenise`'s tokens, each with what came beside it."""
        engine = self.engine
        return execute(lambda _, each: (each[0], engine(each[1])), self, batches)

    @property
    def has_attention(self) -> bool:
        from aspectum.networks.attention import MaskedSoftmax

        return any(isinstance(each, MaskedSoftmax) for each in self._trained_module().modules())

    def trace(self, batch: Batch) -> tuple[Any, np.ndarray]:
        """The module's outputs, and the attention weights of each hop."""
        from aspectum.networks.attention import recorded

        before = recorded.set(hops := list[Any]())
        try:
            outputs = TorchEngine(self._trained_module(), mixed=self.mixed)(batch)
        finally:
            recorded.reset(before)
        own = (each.squeeze(1) if each.ndim == 3 else each for each in hops)  # of given aspects
        return outputs, np.stack(
            [each.cpu().numpy() for each in own if each.shape == batch.offset.shape]
        )

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        weights = self.weights
        if self._module is not None or self.is_large:
            network: Any = self._trained_module()
            weights = _own_weights(network)
            if self.is_large:
                network.backbone.save(folder)
        write_arrays(folder / WEIGHTS, weights)

    def load(self, folder: Path, classes: Any) -> None:
        self.vocabulary.load(folder)
        self.classes, self._folder = classes, folder.absolute()
        self.weights = read_weights(folder, self.vocabulary)
        if self.is_large:
            check_arrays(folder / ENCODER_FOLDER / "model.safetensors")
        if remembered(self.key) is None:  # so these weights have not been seen to fit
            self._trained_module()


def _own_weights(network: Network) -> dict[str, np.ndarray]:
    state = network.state_dict().items()
    return {name: each.cpu().numpy() for name, each in state if not name.startswith(_ENCODER)}
