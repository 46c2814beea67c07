"""Training through the folded hops, as long as they do what the module does."""

import copy
from contextlib import suppress
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectum.networks.batch import Batch
from aspectum.networks.memnet import MemNet
from aspectum.runtime.fold import PARAMETERS, FoldedHops, Layout, Memories, Weights

_weights_of = attrgetter(*PARAMETERS)


def folded(network: Any, batch: Batch) -> Tensor:
    """What `network(batch)` gives for the paper's memory network, on a CPU."""
    head, vectors = network.head, network.backbone.word_vectors(batch)  # (V, d)
    location = head.settings.location
    layout = Layout.of(Batch(*(each.numpy(force=True) for each in batch)), location)
    words, bounds = torch.from_numpy(layout.aspect_words), torch.from_numpy(layout.aspect_bounds)
    query = head.drop_aspects(functional.embedding_bag(words.long(), vectors, bounds[:-1]))
    if location not in ("none", 2):  # each token has a memory of its own
        memory = head.locate(functional.embedding(batch.words[batch.passage], vectors), batch)
        vectors = memory.flatten(0, 1)
        layout = layout._replace(rows=np.arange(len(vectors)).reshape(memory.shape[:2]).T)
    return _Hops.apply(head.settings.hops, layout, query, vectors, *_weights_of(head))


def fold_agrees(network: nn.Module, batch: Batch) -> bool:
    """Whether the fold gives this network's outputs and gradients, in training and after it."""
    hooked = any(
        m._forward_hooks or m._forward_pre_hooks or m._backward_hooks for m in network.modules()
    )
    if hooked or not isinstance(getattr(network, "head", None), MemNet):
        return False
    if any(not w.is_cpu or w.dtype != torch.float32 for w in network.parameters()):
        return False
    # An edited network may lack what the fold needs.
    with torch.random.fork_rng(devices=[]), suppress(AttributeError, ValueError, RuntimeError):
        trial = copy.deepcopy(network).double()
        for weights in trial.parameters():  # far from their small start, where tanh(x) is x
            nn.init.normal_(weights, std=weights.shape[-1] ** -0.5)
        with torch.autocast("cpu", enabled=False), torch.enable_grad():
            return all(
                _agree(trial.train(mode), batch._replace(vectors=batch.vectors.double()))
                for mode in (True, False)
            )
    return False


def _agree(network: nn.Module, batch: Batch) -> bool:
    weights, results = [each for each in network.parameters() if each.requires_grad], []
    for run in (network.__call__, lambda batch: folded(network, batch)):
        torch.default_generator.manual_seed(0)  # the same dropout
        logits = run(batch)
        loss = logits.logsumexp(1).sum()
        results.append([logits, *torch.autograd.grad(loss, weights, materialize_grads=True)])
    return all(torch.allclose(a, b, 1e-6, 1e-8) for a, b in zip(*results, strict=True))


class _Hops(torch.autograd.Function):
    """All the hops as one node of the graph: autograd's cost per node would exceed their own."""

    @staticmethod
    def forward(ctx: Any, hops: int, layout: Layout, *tensors: Tensor) -> Tensor:
        ctx.query, vectors, *weights = (each.numpy(force=True) for each in tensors)
        ctx.memory = Memories(vectors, layout.rows, layout.scale)
        ctx.hops = FoldedHops(Weights(*weights), hops)
        projections, start = ctx.hops.memory_basis @ vectors.T, ctx.hops.query_basis @ ctx.query.T
        ctx.trace = ctx.hops.forward(projections, ctx.memory, start, layout.context)
        return torch.from_numpy(ctx.trace.logits.copy())

    @staticmethod
    def backward(ctx: Any, d_logits: Tensor) -> tuple[Tensor | None, ...]:
        d_vectors, d_query, d_weights = ctx.hops.backward(
            ctx.trace,
            ctx.memory,
            ctx.query,
            d_logits.numpy(),
            inputs=any(ctx.needs_input_grad[2:4]),
        )
        gradients = (None, None, d_query, d_vectors, *d_weights)
        return tuple(None if each is None else torch.from_numpy(each) for each in gradients)
