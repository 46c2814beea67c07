"""The module and its fast paths against a transcription of Tang, Qin and Liu's equations."""

import numpy as np
import pytest
import torch

import aspectum
from aspectum.data.rows import locate
from aspectum.networks.memnet import DISTANCES
from aspectum.networks.network import tensors
from aspectum.runtime.engines import TorchEngine
from aspectum.runtime.fold import PARAMETERS, FoldEngine, Weights
from aspectum.runtime.fold_training import fold_agrees, folded

CASES = [
    ("the screen is nice but the battery is pathetic", "battery"),
    ("battery life is short", "battery life"),
    ("good screen , and the screen is big , a big screen", "screen"),
    ("screen", "screen"),
    ("zzz qqq", "qqq"),
    ("good " * 70 + "screen", "screen"),
]
WORDS = sorted({word for text, _ in CASES for word in text.split()} - {"zzz", "qqq"})
DIM = 6


def paper_network(weights, vector, text, aspect, hops, location):
    """Returns the logits, and each hop's attention."""
    words, wanted = text.split(), aspect.split()
    starts = [i for i in range(len(words)) if words[i : i + len(wanted)] == wanted]
    places = [start + offset for start in starts for offset in range(len(wanted))]
    n, d = len(words), DIM

    memories = []
    for i, word in enumerate(words):
        if i in places:
            continue
        e, l = vector(word), min(abs(i - place) for place in places)  # noqa: E741
        if location == 1:
            v = [(1 - l / n) - (k / d) * (1 - 2 * l / n) for k in range(1, d + 1)]
            e = e * torch.tensor(v, dtype=e.dtype)
        elif location == 2:
            e = e * (1 - l / n)
        elif location == 3:
            e = e + weights["distances"][min(l, DISTANCES - 1)]
        elif location == 4:
            e = e * torch.sigmoid(weights["distances"][min(l, DISTANCES - 1)])
        memories.append(e)

    w_att = torch.cat([weights["attend_memory"][0], weights["attend_query"][0]])
    x = sum(vector(word) for word in wanted) / len(wanted)
    attention = []
    for _ in range(hops):
        g = [torch.tanh(w_att @ torch.cat([m, x]) + weights["attend_bias"][0]) for m in memories]
        alpha = [torch.exp(g_i) / sum(torch.exp(g_j) for g_j in g) for g_i in g]
        read = sum(a * m for a, m in zip(alpha, memories, strict=True))
        x = read + weights["carry"] @ x + weights["carry_bias"]
        attention.append([a.item() for a in alpha])
    return weights["classes"] @ x + weights["class_bias"], attention


@pytest.fixture(params=["none", 1, 2, 3, 4])
def location(request):
    return request.param


@pytest.fixture(params=[1, 2, 7])
def model(request, location, new_model):
    """A network with weights far from their small start, so that every term shows."""
    model = new_model(f"hops={request.param}", f"location={location}", f"embedding_dim={DIM}")
    model.label_counts, model.network.classes = {"a": 1, "b": 1, "c": 1}, 3
    model.network.vocabulary.extend(WORDS)
    torch.manual_seed(0)
    model.network._module = network = model.network._build().eval()
    for weights in network.head.parameters():
        torch.nn.init.normal_(weights, std=0.35)
    network.backbone.tuning.weight.data *= 10
    return model


def transcribed(model):
    network = model.module
    names = zip(("distances", *Weights._fields), ("distances.weight", *PARAMETERS), strict=True)
    own = dict(network.head.named_parameters())
    weights = {name: own.get(path) for name, path in names}

    def vector(word):
        return network.backbone.tuning(torch.tensor(WORDS.index(word) + 1 if word in WORDS else 0))

    settings = model.settings
    return [paper_network(weights, vector, *c, settings.hops, settings.location) for c in CASES]


def test_predictions_and_attention_match(model, location):
    model.save("model")
    loaded = aspectum.load("model")
    assert isinstance(loaded.network.engine, FoldEngine) == (location in ("none", 2))
    assert not isinstance(loaded.network.engine, TorchEngine)
    for each in (model, loaded):
        probabilities = each.predict_proba([locate(*case) for case in CASES])
        expected = transcribed(model)
        for case, row, (logits, attention) in zip(CASES, probabilities, expected, strict=True):
            np.testing.assert_allclose(row, logits.detach().softmax(0), atol=2e-5)
            np.testing.assert_allclose(each.explain(*case)[0].attention, attention, atol=2e-5)


@pytest.mark.parametrize("run", [torch.nn.Module.__call__, folded])
def test_training_outputs_and_gradients_match(model, run):
    (((_, order, _), batch),) = model._batches(
        [locate(*case) for case in CASES], model.network.vocabulary.tokenise
    )
    batch = tensors(batch)
    assert fold_agrees(model.module, batch)
    network, targets = model.module.double(), torch.arange(len(CASES)) % 3

    fast = run(network, batch._replace(vectors=batch.vectors.double()))
    literal = torch.stack([logits for logits, _ in transcribed(model)])[order]

    torch.testing.assert_close(fast, literal, atol=1e-6, rtol=1e-6)
    inputs = dict(network.named_parameters())
    fast_gradients, literal_gradients = (
        torch.autograd.grad(torch.nn.functional.cross_entropy(logits, targets), [*inputs.values()])
        for logits in (fast, literal)
    )
    for name, ours, theirs in zip(inputs, fast_gradients, literal_gradients, strict=True):
        assert theirs.abs().max() > 0, name
        torch.testing.assert_close(ours, theirs, atol=1e-6, rtol=1e-5, msg=name)
