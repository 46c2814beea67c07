"""The memory network behind the model contract."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

import msgspec
import numpy as np

from aspectum.example import Example
from aspectum.limits import MAX_HOPS
from aspectum.models.arrays import softmax
from aspectum.models.explanation import Explanation
from aspectum.models.neural.base import Scorer, WordModel, WordSettings
from aspectum.models.neural.batches import Batch, aspect_mean, make_batch
from aspectum.models.neural.memnet.hops import FoldedHops, Trace, Weights
from aspectum.models.neural.memnet.location import (
    LEARNED,
    LEARNED_DISTANCES,
    Location,
    memories,
)
from aspectum.models.results import Prediction
from aspectum.settings import Positive, Rate

if TYPE_CHECKING:
    from torch import nn


class MemNetSettings(WordSettings, frozen=True):
    hops: Annotated[int, msgspec.Meta(ge=1, le=MAX_HOPS)]
    location: Location
    aspect_dropout: Rate  # the share of training examples whose query starts from zero
    carry_rate: Positive  # the learning rate of the hops' linear layer, as a share of the others'


class MemNet(WordModel):
    settings_type = MemNetSettings
    settings: MemNetSettings
    _folded: FoldedHops | None = None

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        dim, classes = self.dim, len(self.label_counts)
        shapes = Weights((dim,), (dim,), (1,), (dim, dim), (dim,), (classes, dim), (classes,))
        learned = {"distances": (LEARNED_DISTANCES, dim)}
        return shapes._asdict() | (learned if self.settings.location in LEARNED else {})

    def network(self) -> "nn.Module":
        from aspectum.models.neural.memnet.network import MemoryNetwork  # loads torch

        return MemoryNetwork(self.settings, self.weight_shapes())

    def scorer(self, table: np.ndarray) -> Scorer:
        run = self._tracer(table)
        return lambda batch: run(batch).logits

    @property
    def has_attention(self) -> bool:
        return True

    def explain_examples(self, examples: Sequence[Example]) -> list[Explanation]:
        return [self._explain(example) for example in examples]

    def _explain(self, example: Example) -> Explanation:
        table, encoded = self.lexicon.encode([example])
        trace = self._tracer(table)(make_batch(encoded, np.array([0])))
        context = list(pairwise(example.edges))[::2]
        tokens = [
            t for stretch in context for t in self.settings.text.tokens(example.text, *stretch)
        ]
        offsets = [(token.start, token.end) for token in tokens]
        attention = np.stack(trace.attention)[:, : len(offsets), 0]  # (K, T)
        probabilities = self.calibrated(softmax(trace.logits))[0].tolist()
        prediction = Prediction.of(example, self.labels, probabilities)
        return Explanation(example.text, prediction, offsets, attention)

    def _tracer(self, table: np.ndarray) -> Callable[[Batch], Trace]:
        if self._folded is None or self._folded.weights.carry is not self.weights["carry"]:
            weights = Weights(*(self.weights[name] for name in Weights._fields))
            self._folded = FoldedHops(weights, self.settings.hops)
        folded, location, learned = (
            self._folded,
            self.settings.location,
            self.weights.get("distances"),
        )
        as_memory, as_query = folded.memory_basis @ table.T, table @ folded.query_basis.T

        def run(batch: Batch) -> Trace:
            memory = memories(table, batch, location, learned)
            by_word = memory.vectors is table
            projections = as_memory if by_word else folded.memory_basis @ memory.vectors.T
            return folded.forward(projections, memory, aspect_mean(as_query, batch).T, batch.mask)

        return run
