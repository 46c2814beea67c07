"""The model contract for networks that judge aspects from a backbone's states."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from aspectum.data.augment import Sentence, sentences_of
from aspectum.example import Example, Span
from aspectum.models.arrays import softmax
from aspectum.models.base import Model
from aspectum.models.explanation import Explanation
from aspectum.models.fit import FitLog, FitOptions
from aspectum.models.neural.batches import scoring_rows
from aspectum.models.neural.sequence.backbone import Backbone
from aspectum.models.neural.sequence.lessons import Lessons
from aspectum.models.neural.sequence.passages import AspectPassages, Batch, different_texts
from aspectum.models.neural.sequence.settings import Augmentation, EncoderSettings
from aspectum.models.results import Prediction
from aspectum.vectors.table import WordVectors

if TYPE_CHECKING:
    from torch import nn

SCORING_CHUNK = 8192  # texts tokenised at a time

# Some examples' numbers, their batch, and a way to get the offsets of their passages' tokens.
_Scored = tuple[np.ndarray, Batch, Callable[[], list[list[Span]]]]


def new_backbone(settings: Any, vectors: WordVectors | None, **options: Any) -> Backbone:
    if isinstance(settings, EncoderSettings):
        from aspectum.models.neural.sequence.encoder import EncoderBackbone  # loads transformers

        return EncoderBackbone(settings, **options)
    from aspectum.models.neural.sequence.words import WordBackbone  # loads torch

    return WordBackbone(settings, vectors, **options)


class SequenceModel(Model):
    needs_aspects = True
    backbone_options: ClassVar[dict[str, Any]] = {}

    @classmethod
    def uses_vectors(cls, settings: Any, *, aspects: bool) -> bool:
        return not isinstance(settings, EncoderSettings)

    @cached_property
    def backbone(self) -> Backbone:
        return new_backbone(self.settings, self.vectors, **self.backbone_options)

    @property
    def is_large(self) -> bool:
        return self.backbone.fine_tuned

    @property
    def gains_from_threads(self) -> bool:
        return not self.is_large

    def use_bfloat16(self) -> None:
        if not self.is_large:
            super().use_bfloat16()  # refuses
        self.network.in_bfloat16 = True
        if self.tagger:
            self.tagger.network.in_bfloat16 = True

    @abstractmethod
    def head(self, width: int) -> "nn.Module":
        """A new network from (states, batch) to logits (aspects, labels)."""

    def sentences(self, examples: Sequence[Example]) -> list[Sentence]:
        return sentences_of(examples, np.eye(len(self.labels))[self.targets(examples)])

    def lessons(
        self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions
    ) -> Lessons:
        self.backbone.prepare([each.text for each in train])
        own, held = self.sentences(train), self.sentences(dev)
        augmentation = getattr(self.settings, "augment", Augmentation())
        return Lessons(self.backbone, own, [], held, self.labels, augmentation, 0)

    def _fit(self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions) -> FitLog:
        from aspectum.models.neural.sequence.network import fit_network  # loads torch

        lessons = self.lessons(train, dev, options)
        self.network, log = fit_network(self.backbone, self.head, lessons, self.settings, options)
        return log

    def _batches(self, examples: Sequence[Example]) -> Iterator[_Scored]:
        backbone = self.backbone
        for start in range(0, len(examples), SCORING_CHUNK):
            texts, numbers = different_texts(chunk := examples[start : start + SCORING_CHUNK])
            passages = AspectPassages(backbone.tokenise(texts), numbers, chunk, backbone.limit)
            for rows in scoring_rows(passages.lengths, backbone.scoring_slots):
                for some, batch in passages.batches(rows, backbone.aspects_per_passage * len(rows)):
                    yield start + some, batch, partial(passages.offsets, some)

    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
        logits = np.empty((len(examples), len(self.labels)))
        for rows, batch, _ in self._batches(examples):
            logits[rows] = self.network.logits(batch).numpy()
        return softmax(logits)

    @property
    def has_attention(self) -> bool:
        return hasattr(self.network.head, "trace")

    def explain_examples(self, examples: Sequence[Example]) -> list[Explanation]:
        if not self.has_attention:
            return super().explain_examples(examples)
        explained = {}
        for rows, batch, offsets in self._batches(examples):
            logits, attention = self.network.trace(batch)
            chances = self.calibrated(softmax(logits)).tolist()
            for index, (row, spans) in enumerate(zip(rows.tolist(), offsets(), strict=True)):
                others = np.flatnonzero(batch.offset[index, : len(spans)])
                shares = attention[:, index, others] + 1e-30  # of what the aspect's words leave
                explained[row] = Explanation(
                    examples[row].text,
                    Prediction.of(examples[row], self.labels, chances[index]),
                    [spans[each] for each in others],
                    shares / shares.sum(axis=1, keepdims=True),
                )
        return [explained[row] for row in range(len(examples))]

    def save_state(self, folder: Path) -> None:
        self.network.save(self.backbone, folder)

    def load_state(self, folder: Path) -> None:
        from aspectum.models.neural.sequence.network import load_network  # loads torch

        self.network = load_network(self.backbone, self.head, folder)
