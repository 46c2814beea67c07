"""The sentences that an aspect network trains on, drawn afresh for each epoch."""

from collections.abc import Sequence

import numpy as np

from aspectum.data.augment import Augmenter, Sentence
from aspectum.models.neural.inputs import Arrays, Inputs
from aspectum.models.neural.sequence.backbone import Backbone
from aspectum.models.neural.sequence.passages import AspectPassages
from aspectum.models.neural.sequence.settings import Augmentation


def augmented(
    sentence: Sentence, augmenter: Augmenter, shares: Augmentation, random: np.random.Generator
) -> Sentence:
    if random.random() < shares.reverse:
        sentence = augmenter.reverse(sentence, random)
    if random.random() < shares.swap:
        sentence = augmenter.swap(sentence, random)
    if random.random() < shares.join:
        sentence = augmenter.join(sentence, random)
    return sentence


class Lessons(Inputs):
    """A row is a sentence with all its aspects. An epoch has every own one, and some others."""

    def __init__(
        self,
        backbone: Backbone,
        own: Sequence[Sentence],
        others: Sequence[Sentence],
        dev: Sequence[Sentence],
        labels: Sequence[str],
        augmentation: Augmentation,
        others_per_own: float,
    ) -> None:
        self.backbone, self.own, self.others, self.dev = backbone, own, others, dev
        self.augmentation = augmentation
        self.augmenter = Augmenter(own, labels) if augmentation != Augmentation() else None
        self.train_size = len(own) + min(round(others_per_own * len(own)), len(others))
        self._read([*own, *others][: self.train_size])

    def renew(self, random: np.random.Generator) -> None:
        if not (self.others or self.augmenter):
            return
        drawn = random.permutation(len(self.others))[: self.train_size - len(self.own)]
        train = [*self.own, *(self.others[index] for index in drawn)]
        if self.augmenter:
            train = [augmented(each, self.augmenter, self.augmentation, random) for each in train]
        self._read(train)

    def _read(self, train: Sequence[Sentence]) -> None:
        sentences = [*train, *self.dev]
        self._bounds = np.cumsum([0, *(len(each.aspects) for each in sentences)])
        texts = np.arange(len(sentences)).repeat(np.diff(self._bounds))
        tokens = self.backbone.tokenise([each.text for each in sentences])
        examples = [example for each in sentences for example in each.examples()]
        self._passages = AspectPassages(tokens, texts, examples, self.backbone.limit)
        self._targets = np.concatenate([each.targets for each in sentences], dtype=np.float32)
        self.lengths = np.diff(tokens.located.bounds)

    def batch(self, rows: np.ndarray) -> tuple[Arrays, np.ndarray]:
        examples = np.concatenate([np.arange(*self._bounds[row : row + 2]) for row in rows])
        targets = self._targets[examples]
        in_dev = rows[0] >= self.train_size
        return self._passages.aspect_batch(examples), targets.argmax(1) if in_dev else targets
