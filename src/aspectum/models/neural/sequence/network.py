"""A backbone's network and a head on top, trained and stored together."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from aspectum.models.fit import FitLog, FitOptions
from aspectum.models.neural.inputs import Inputs, TrainingSettings
from aspectum.models.neural.sequence.backbone import Backbone
from aspectum.models.neural.sequence.passages import Batch
from aspectum.models.neural.sequence.weights import load_weights, save_weights, set_weights

NewHead = Callable[[int], nn.Module]  # for states of this width

_HEAD = "head.safetensors"


class Network(nn.Module):
    def __init__(self, body: nn.Module, head: nn.Module) -> None:
        super().__init__()
        self.body, self.head = body, head
        self.in_bfloat16 = False  # the body's products, when predicting; the weights stay whole

    def forward(self, *arrays: Tensor) -> Tensor:
        batch = Batch(*arrays)
        return self.head(self._states(batch), batch)

    def _states(self, batch: Batch) -> Tensor:
        if not self.in_bfloat16:
            return self.body(batch)
        with torch.autocast(batch.words.device.type, torch.bfloat16):
            return self.body(batch).float()

    def tensors(self, batch: Batch) -> Batch:
        device = next(self.parameters()).device
        return Batch(*(torch.from_numpy(array).to(device) for array in batch))

    @torch.inference_mode()
    def logits(self, batch: Batch) -> Tensor:
        return self(*self.tensors(batch)).float().cpu()

    @torch.inference_mode()
    def trace(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """The logits, and the attention (K, B, T) of a head that has any."""
        batch, head = self.tensors(batch), cast(Any, self.head)
        logits, attention = head.trace(self._states(batch), batch)
        return logits.cpu().numpy(), torch.stack(attention).cpu().numpy()

    def save(self, backbone: Backbone, folder: Path) -> None:
        backbone.save(folder, self.body)
        save_weights(self.head, folder / _HEAD)


def fit_network(
    backbone: Backbone,
    new_head: NewHead,
    inputs: Inputs,
    settings: TrainingSettings,
    options: FitOptions,
) -> tuple[Network, FitLog]:
    from aspectum.models.neural.training import train_network  # loads Lightning

    built = []

    def build() -> Network:
        body = backbone.module()
        built.append(Network(body, new_head(_width(body))).train())
        return built[0]

    weights, log = train_network(build, inputs, settings, options, fine_tuning=backbone.fine_tuned)
    set_weights(built[0], weights)
    return _ready(built[0], backbone, gpu=options.trainer.accelerator != "cpu"), log


def load_network(backbone: Backbone, new_head: NewHead, folder: Path) -> Network:
    body = backbone.load(folder)
    head = load_weights(lambda: new_head(_width(body)), folder / _HEAD)
    return _ready(Network(body, head), backbone, gpu=True)


def _width(body: nn.Module) -> int:
    return int(vars(body)["width"])


def _ready(network: Network, backbone: Backbone, *, gpu: bool) -> Network:
    """Only an encoder is worth a GPU's start-up when predicting."""
    network.zero_grad()
    on_gpu = gpu and backbone.fine_tuned and torch.cuda.is_available()
    return network.eval().requires_grad_(False).to("cuda" if on_gpu else "cpu")
