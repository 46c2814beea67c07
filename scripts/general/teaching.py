"""The teacher's answers for a file of passages, or of terms in their sentences."""

import pickle
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import corpus
import torch
import transformers
from torch import Tensor, nn

import aspectum
from aspectum.files import atomic_file
from aspectum.models.base import Model
from aspectum.models.labelling import judged

_ENCODER = "FacebookAI/roberta-base"
_FLOOR = 0.04  # the least confidence that is kept
_SAMPLE = 64  # texts on which the size of each layer's inputs is measured


def write_encoder(folder: Path) -> None:
    """Without dropout, whose random numbers take a third of a step on a CPU."""
    rates = {"attention_probs_dropout_prob": 0.0, "hidden_dropout_prob": 0.0}
    transformers.AutoModel.from_pretrained(_ENCODER, **rates).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(_ENCODER).save_pretrained(folder)


class ByteLinear(nn.Module):
    """Multiplies 8-bit numbers, which a CPU without bfloat16 does twice as fast.

    A few of an encoder's features are huge, so the weights take over part of their size, as in
    SmoothQuant (Xiao et al. 2023). Each token also gets a scale of its own.
    """

    def __init__(self, linear: nn.Linear, largest_inputs: Tensor) -> None:
        super().__init__()
        self.bias = linear.bias
        self.sizes = (largest_inputs / linear.weight.abs().amax(0)).sqrt().clamp(min=1e-3)
        linear.weight *= self.sizes
        linear.bias, linear.qconfig = None, torch.ao.quantization.per_channel_dynamic_qconfig
        self.product = torch.ao.nn.quantized.dynamic.Linear.from_float(linear)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs / self.sizes
        scale = torch.maximum(inputs.amax(-1, keepdim=True), -inputs.amin(-1, keepdim=True))
        return self.product(inputs.div_(scale)).mul_(scale).add_(self.bias)


@torch.no_grad()
def round_to_bytes(model: Model, texts: Sequence[str]) -> None:
    layers = model.networks[0].module.backbone.encoder.encoder
    linears = {name: each for name, each in layers.named_modules() if isinstance(each, nn.Linear)}
    largest = dict.fromkeys(linears.values(), torch.zeros(()))

    def measure(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        largest[linear] = largest[linear].maximum(inputs[0].abs().amax((0, 1)))

    for linear in linears.values():
        linear.register_forward_pre_hook(measure)
    model.extract(texts)
    with warnings.catch_warnings(action="ignore"):  # that torch.ao is moving to another package
        for name, linear in linears.items():
            linear._forward_pre_hooks.clear()
            layers.set_submodule(name, ByteLinear(linear, largest[linear]))


@cache
def _teacher(folder: Path, sample: Path, bfloat16: bool) -> Model:
    model = aspectum.load(folder, bfloat16=bfloat16)
    if not model.networks[0].mixed:
        round_to_bytes(model, [each.text for each in corpus.read(sample)[:_SAMPLE]])
    return model


def answer(folder: Path, questions: Path, answers: Path, bfloat16: bool) -> None:
    """Writes the judged terms, or else for each text all that may be an opinion."""
    model = _teacher(folder, answers.with_name("dmaste.parquet"), bfloat16)
    terms = corpus.terms(questions)
    found = judged(model, terms) if terms else model.extract(corpus.texts(questions), _FLOOR)
    with atomic_file(answers) as draft:
        draft.write_bytes(pickle.dumps(found))
