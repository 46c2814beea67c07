"""The hops of Tang, Qin and Liu (2016), folded so that they run on a few numbers a word.

The paper's hop, from the query x over the memories m:

    g = tanh(w_m·m + w_q·x + b)      α = softmax(g)      x' = Σ α m + L x + c

and the logits are C x + c_0 after the last hop. All but tanh and softmax is linear, and x is only
ever read through the rows R = [w_q; C]. So it is enough to follow R x, R L x, ..., R Lᴷ x. Each
word is projected onto those rows once, and the K hops never touch a vector of d numbers again.

It runs on NumPy, whose small cost per operation decides the speed at this size.

Shapes: K hops, r = 1 + classes, d dimensions, T words, B examples.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aspectum.networks.batch import Batch
from aspectum.networks.passages import Tokens
from aspectum.networks.settings import MemNetSettings
from aspectum.text.encoding import bounds_of

# In the order of `Weights`.
PARAMETERS = [
    *("attention.memory.weight", "attention.query.weight", "attention.query.bias"),
    *("carry.weight", "carry.bias", "classify.weight", "classify.bias"),
]


class Weights(NamedTuple):
    attend_memory: np.ndarray  # w_m (1, d)
    attend_query: np.ndarray  # w_q (1, d)
    attend_bias: np.ndarray  # b (1,)
    carry: np.ndarray  # L (d, d)
    carry_bias: np.ndarray  # c (d,)
    classes: np.ndarray  # C (classes, d)
    class_bias: np.ndarray  # c_0 (classes,)


class Memories(NamedTuple):
    """Word t of example b has the memory vectors[rows[t, b]] * scale[t, b].

    So a word that occurs many times is projected once.
    """

    vectors: np.ndarray  # (n, d)
    rows: np.ndarray  # (T, B)
    scale: np.ndarray  # (T, B)


class Trace(NamedTuple):
    logits: np.ndarray  # (B, classes)
    attention: list[np.ndarray]  # α of each hop (T, B)
    gates: list[np.ndarray]  # g of each hop (T, B)
    values: np.ndarray  # R Lʲ m (K, r, T, B)


class FoldedHops:
    def __init__(self, weights: Weights, hops: int) -> None:
        self.weights, self.hops = weights, hops
        powers = [np.concatenate([weights.attend_query, weights.classes])]
        for _ in range(hops):
            powers.append(powers[-1] @ weights.carry)
        self.powers = np.stack(powers)  # R Lʲ (K + 1, r, d)
        dim = len(weights.carry)
        self.query_basis = self.powers.reshape(-1, dim)  # ((K + 1) r, d)
        self.memory_basis = np.concatenate(
            [self.powers[:-1].reshape(-1, dim), weights.attend_memory]
        )  # (K r + 1, d)

        # What the biases alone add to R x after each hop.
        self.offset = np.zeros_like(self.powers[..., :1])  # (K + 1, r, 1)
        self.offset[1:, :, 0] = np.cumsum(self.powers[:-1] @ weights.carry_bias, 0)
        self.offset[:-1, 0, 0] += weights.attend_bias
        self.offset[-1, 1:, 0] += weights.class_bias

    def forward(
        self, projections: np.ndarray, memories: Memories, start: np.ndarray, mask: np.ndarray
    ) -> Trace:
        """Run the hops.

        `projections` is memory_basis @ memories.vectors.T, and `start` is query_basis @ x.T.
        """
        hops = self.hops
        projected = projections.take(memories.rows, 1, mode="wrap")  # (K r + 1, T, B)
        projected *= memories.scale
        scores, values = projected[-1], projected[:-1].reshape(hops, -1, *mask.shape)
        # state[k] becomes R x after k hops, as each earlier hop adds what it read.
        state = start.reshape(hops + 1, -1, mask.shape[1]) + self.offset
        attention, gates = [], []
        for hop in range(hops):
            gate = np.tanh(scores + state[hop, 0])
            alpha = np.exp(gate) * mask  # tanh is bounded, so exp cannot overflow
            alpha /= alpha.sum(0) + 1e-30  # an aspect that is the whole text reads nothing
            state[hop + 1 :] += np.einsum("tb,jrtb->jrb", alpha, values[: hops - hop])
            attention.append(alpha)
            gates.append(gate)
        return Trace(state[-1, 1:].T, attention, gates, values)

    def backward(
        self,
        trace: Trace,
        memories: Memories,
        query: np.ndarray,
        d_logits: np.ndarray,
        *,
        inputs: bool,
    ) -> tuple[np.ndarray | None, np.ndarray | None, Weights]:
        """Gradients for the memories' vectors and the query (if `inputs`), and for the weights."""
        hops, weights, values = self.hops, self.weights, trace.values
        dtype = query.dtype
        d_state = np.zeros((hops + 1, values.shape[1], len(query)), dtype)
        d_state[-1, 1:] = d_logits.T
        d_projected = np.zeros((len(self.memory_basis), *values.shape[2:]), dtype)
        d_scores, d_values = d_projected[-1], d_projected[:-1].reshape(values.shape)
        for hop in reversed(range(hops)):
            alpha, gate, d_read = trace.attention[hop], trace.gates[hop], d_state[hop + 1 :]
            d_values[: hops - hop] += d_read[:, :, None] * alpha
            d_gate = alpha * np.einsum("jrb,jrtb->tb", d_read, values[: hops - hop])
            d_gate -= alpha * d_gate.sum(0)
            d_gate *= 1 - gate * gate
            d_scores += d_gate
            d_state[hop, 0] = d_gate.sum(0)

        dim = len(weights.carry)
        d_offset = d_state.sum(-1)  # (K + 1, r)
        d_carried = (d_offset.sum(0) - np.cumsum(d_offset, 0))[:-1]  # (K, r)
        d_state = d_state.reshape(-1, len(query))
        d_projected *= memories.scale
        d_projections = _sum_by_index(
            d_projected, memories.rows, len(memories.vectors)
        )  # (K r + 1, n)
        d_basis = d_projections @ memories.vectors
        d_powers = (d_state @ query).reshape(self.powers.shape)
        d_powers[:-1] += d_basis[:-1].reshape(hops, -1, dim)
        d_powers[:-1] += d_carried[..., None] * weights.carry_bias
        for power in reversed(range(hops)):
            d_powers[power] += (weights.carry @ d_powers[power + 1, :, :, None])[..., 0]
        lower_powers = self.memory_basis[:-1]
        d_weights = Weights(
            attend_memory=d_basis[-1:],
            attend_query=d_powers[0, :1],
            attend_bias=d_offset[:-1, :1].sum(0),
            carry=lower_powers.T @ d_powers[1:].reshape(-1, dim),
            carry_bias=d_carried.reshape(-1) @ lower_powers,
            classes=d_powers[0, 1:],
            class_bias=d_offset[-1, 1:],
        )
        if not inputs:
            return None, None, d_weights
        return d_projections.T @ self.memory_basis, d_state.T @ self.query_basis, d_weights


def _sum_by_index(values: np.ndarray, index: np.ndarray, size: int) -> np.ndarray:
    """(n, size): each of the n rows of `values`, added up at the places that `index` names."""
    sums = np.zeros((len(values), size), values.dtype)
    places = np.arange(0, sums.size, size)[:, None] + index.reshape(-1)
    np.add.at(sums.reshape(-1), places.ravel(), values.ravel())
    return sums


class Layout(NamedTuple):
    """A batch as the fold takes it: examples last, so that sums run over rows."""

    rows: np.ndarray  # (T, B) of the words
    context: np.ndarray  # (T, B) 1 for a word outside the aspect
    scale: np.ndarray  # (T, B) of a memory, in location models none and 2
    aspect_words: np.ndarray  # one aspect's after another's
    aspect_bounds: np.ndarray  # (B + 1,)

    @classmethod
    def of(cls, batch: Batch, location: object) -> Layout:
        words, lengths = batch.words[batch.passage], batch.lengths[batch.passage]
        inside, dtype = batch.offset == 0, batch.vectors.dtype
        distance = abs(batch.offset).T.astype(dtype, order="C")
        context = ((distance > 0) & (np.arange(len(distance))[:, None] < lengths)).astype(dtype)
        scale = 1 - distance / lengths.astype(dtype) if location == 2 else context
        return cls(words.T, context, scale, words[inside], bounds_of(inside.sum(1)))


def foldable(settings: MemNetSettings) -> bool:
    """Whether `FoldEngine` is worth a try. The other location models do more than scale a word."""
    return settings.score == "paper" and settings.location in ("none", 2)


class FoldEngine:
    """Predicts without torch."""

    def __init__(self, weights: Mapping[str, np.ndarray], settings: MemNetSettings) -> None:
        self.location, self.tuning = settings.location, weights.get("backbone.tuning.weight")
        self.hops = FoldedHops(Weights(*(weights[f"head.{n}"] for n in PARAMETERS)), settings.hops)

    def prepare(self, tokens: Tokens) -> Tokens:
        """Projects each different word of many batches once."""
        assert tokens.vectors is not None
        tuned = (
            tokens.vectors if self.tuning is None else tokens.vectors + self.tuning[tokens.tuned]
        )
        basis = np.concatenate([self.hops.memory_basis, self.hops.query_basis])
        return tokens._replace(vectors=tuned @ basis.T)

    def __call__(self, batch: Batch) -> np.ndarray:
        layout = Layout.of(batch, self.location)
        as_memory, as_query = np.split(batch.vectors, [len(self.hops.memory_basis)], axis=1)
        start = np.add.reduceat(as_query[layout.aspect_words], layout.aspect_bounds[:-1])
        start /= np.diff(layout.aspect_bounds)[:, None]
        memories = Memories(batch.vectors, layout.rows, layout.scale)
        return self.hops.forward(as_memory.T.copy(), memories, start.T, layout.context).logits
