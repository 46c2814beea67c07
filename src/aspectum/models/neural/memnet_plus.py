"""Hops over word vectors that know their neighbours and their place."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from aspectum.data.augment import Augmenter, Sentence
from aspectum.example import Example
from aspectum.models.fit import FitOptions
from aspectum.models.neural.sequence.distillation import mark_terms, taught
from aspectum.models.neural.sequence.lessons import Lessons, augmented
from aspectum.models.neural.sequence.model import SequenceModel
from aspectum.models.neural.sequence.settings import (
    Attention,
    Augmentation,
    Hops,
    RecurrentSettings,
)
from aspectum.models.store import model_digest
from aspectum.settings import Natural, Positive

if TYPE_CHECKING:
    from torch import nn

_FOR_TEACHER = Augmentation(join=0.3, swap=1, reverse=1)


class MemNetPlusSettings(RecurrentSettings, frozen=True):
    hops: Hops
    attention: Attention
    augment: Augmentation
    extra_ratio: Positive  # extra or taught sentences in an epoch, for each training sentence
    teacher: str | None  # a saved model's folder
    taught_variants: Natural  # of each training sentence, for the teacher to label


class MemNetPlus(SequenceModel):
    settings_type = MemNetPlusSettings
    settings: MemNetPlusSettings
    weighs_extra = True

    @classmethod
    def dependencies(cls, settings: MemNetPlusSettings) -> dict[str, str]:
        if settings.teacher is None:
            return {}
        return {"model.teacher.fingerprint": model_digest(Path(settings.teacher).expanduser())}

    def lessons(
        self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions
    ) -> Lessons:
        settings, own = self.settings, self.sentences(train)
        others = self.sentences(options.extra)
        if settings.teacher:
            for asked in (self._variants(own), mark_terms(options.unlabelled, train)):
                others += taught(Path(settings.teacher).expanduser(), asked, self.labels)
        self.backbone.prepare([each.text for each in own + others])
        return Lessons(
            self.backbone,
            own,
            others,
            self.sentences(dev),
            self.labels,
            settings.augment,
            settings.extra_ratio,
        )

    def _variants(self, own: list[Sentence]) -> list[Example]:
        """The same for every seed, so that a sweep asks the teacher once."""
        augmenter, random = Augmenter(own, self.labels), np.random.default_rng(0)
        variants = (
            augmented(each, augmenter, _FOR_TEACHER, random)
            for each in own * self.settings.taught_variants
        )
        return list(dict.fromkeys(example for each in variants for example in each.examples()))

    def head(self, width: int) -> "nn.Module":
        from aspectum.models.neural.sequence import hops  # loads torch

        return hops.Hops(width, self.settings.hops, len(self.labels), self.settings.attention)


MODEL = MemNetPlus
