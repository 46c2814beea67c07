"""The polarity of an aspect that is given."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import asdict

from aspectum.data.augment import Augmenter, Sentence
from aspectum.data.rows import locate
from aspectum.errors import AspectumError
from aspectum.networks.batch import Batch
from aspectum.networks.passages import AspectPassages, ranges_of
from aspectum.networks.settings import NetworkSettings
from aspectum.networks.vocabulary import Vocabulary
from aspectum.records import Example
from aspectum.tasks.base import Task
from aspectum.text.encoding import bounds_of
from aspectum.training.inputs import Inputs


class Polarity(Task):
    name, takes_aspects = "polarity", True

    def ask(self, text: str, aspects: Sequence[str], model: Any) -> list[Example]:
        if not aspects:
            raise AspectumError("This model judges aspects: name at least one.")
        return [locate(text, aspect) for aspect in aspects]

    def columns(self, example: Example) -> dict[str, str]:
        start, end = (" ".join(map(str, edges)) for edges in zip(*example.spans, strict=True))
        place = {"aspect": example.aspect, "start": start, "end": end}
        return {"text": example.text, **place, "label": str(example.label)}


class AspectInputs(Inputs):
    """A row is a sentence with all its aspects, or one aspect if no backbone's work is shared."""

    def __init__(
        self, vocabulary: Vocabulary, sentences: Sequence[Sentence], by_aspect: bool
    ) -> None:
        self.vocabulary, self.by_aspect = vocabulary, by_aspect
        self._read(sentences)

    def _read(self, sentences: Sequence[Sentence]) -> None:
        counts = np.array([len(each.aspects) for each in sentences])
        texts = np.arange(len(sentences)).repeat(counts)
        tokens = self.vocabulary.tokenise([each.text for each in sentences])
        examples = [example for each in sentences for example in each.examples()]
        self._passages = AspectPassages(tokens, texts, examples, self.vocabulary.limit)
        self._targets = np.concatenate([each.targets for each in sentences], dtype=np.float32)
        self._first, self._counts = bounds_of(counts), counts
        self.lengths = np.diff(tokens.located.bounds)[texts if self.by_aspect else slice(None)]

    def batch(self, rows: np.ndarray) -> tuple[Batch, np.ndarray]:
        examples = rows if self.by_aspect else ranges_of(self._first[rows], self._counts[rows])
        return self._passages.aspect_batch(examples), self._targets[examples]


class TrainingAspects(AspectInputs):
    """An epoch has every own sentence and some of the others, augmented anew."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        own: Sequence[Sentence],
        others: Sequence[Sentence],
        labels: Sequence[str],
        settings: NetworkSettings,
    ) -> None:
        self.own, self.others, self.shares = own, others, asdict(settings.augment)
        self.augmenter = Augmenter(own, labels) if any(self.shares.values()) else None
        self._rows: np.ndarray | None = None
        ratio = settings.extra_ratio
        self.drawn = min(round(ratio * len(own)), len(others)) if ratio else len(others)
        super().__init__(vocabulary, [*own, *others[: self.drawn]], settings.backbone == "vectors")

    def renew(self, random: np.random.Generator) -> None:
        if not (self.augmenter or self.drawn < len(self.others)):
            return
        drawn = random.permutation(len(self.others))[: self.drawn]
        sentences = [*self.own, *(self.others[index] for index in drawn.tolist())]
        if self.augmenter:
            sentences = [self.augmenter.change(each, random, **self.shares) for each in sentences]
        rows = len(self.lengths)
        self._read(sentences)
        # The number of aspects varies from epoch to epoch, but that of the steps may not.
        if self.by_aspect:
            self._rows = np.resize(random.permutation(len(self.lengths)), rows)
            self.lengths = self.lengths[self._rows]

    def batch(self, rows: np.ndarray) -> tuple[Batch, np.ndarray]:
        return super().batch(rows if self._rows is None else self._rows[rows])
