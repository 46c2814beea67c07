"""The model contract for networks that judge aspects from a backbone's states."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from aspectum.data.augment import Sentence, sentences_of
from aspectum.example import Example
from aspectum.models.arrays import softmax
from aspectum.models.base import FitLog, FitOptions, Model
from aspectum.models.explanation import Explanation
from aspectum.models.neural.batches import scoring_rows
from aspectum.models.neural.sequence.backbone import Backbone
from aspectum.models.neural.sequence.lessons import Lessons
from aspectum.models.neural.sequence.passages import AspectPassages, different_texts
from aspectum.models.neural.sequence.settings import Augmentation, EncoderSettings
from aspectum.models.results import Prediction
from aspectum.vectors.table import WordVectors

if TYPE_CHECKING:
    from torch import nn

SCORING_CHUNK = 8192  # texts tokenised at a time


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

    def _passages(self, examples: Sequence[Example]) -> AspectPassages:
        texts, numbers = different_texts(examples)
        return AspectPassages(self.backbone.tokenise(texts), numbers, examples, self.backbone.limit)

    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
        logits = np.empty((len(examples), len(self.labels)))
        for start in range(0, len(examples), SCORING_CHUNK):
            passages = self._passages(examples[start : start + SCORING_CHUNK])
            for rows in scoring_rows(passages.lengths, self.backbone.scoring_slots):
                for some, batch in passages.batches(
                    rows, self.backbone.aspects_per_passage * len(rows)
                ):
                    logits[start + some] = self.network.logits(batch).numpy()
        return softmax(logits)

    @property
    def has_attention(self) -> bool:
        return hasattr(self.network.head, "trace")

    def explain_example(self, example: Example) -> Explanation:
        if not self.has_attention:
            return super().explain_example(example)
        passages = self._passages([example])
        batch = passages.aspect_batch(np.array([0]))
        logits, attention = self.network.trace(batch)
        others, located = np.flatnonzero(batch.offset[0]), passages.tokens.located
        tokens = passages.first[0] + others
        offsets = zip(located.starts[tokens].tolist(), located.ends[tokens].tolist(), strict=True)
        shares = attention[:, 0, others] + 1e-30  # (K, T) of what the aspect's own words leave
        probabilities = self.calibrated(softmax(logits))[0].tolist()
        prediction = Prediction.of(example, self.labels, probabilities)
        return Explanation(example.text, prediction, [*offsets], shares / shares.sum(1)[:, None])

    def save_state(self, folder: Path) -> None:
        self.network.save(self.backbone, folder)

    def load_state(self, folder: Path) -> None:
        from aspectum.models.neural.sequence.network import load_network  # loads torch

        self.network = load_network(self.backbone, self.head, folder)
