"""The pipeline behind the model contract."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from aspectum.arrays import read_arrays, write_arrays
from aspectum.classical.classifiers import new_classifier
from aspectum.classical.features import Features, check_features
from aspectum.classical.features.block import FeatureWords
from aspectum.classical.fitting import Fitter, LabelledCorpus
from aspectum.classical.parts import nested, prefixed
from aspectum.classical.settings import Mlp, PipelineSettings
from aspectum.classical.words import word_views
from aspectum.errors import AspectumError
from aspectum.files import read_json, write_json
from aspectum.models.base import Model
from aspectum.models.results import WordViews
from aspectum.records import Example
from aspectum.text.normaliser import Normaliser
from aspectum.training.options import FitLog, FitOptions

_SCORING_CHARACTERS = 400_000  # of the texts whose features are held at a time
_REACH = 5000  # characters on each side of an aspect, so that a text's many aspects stay cheap
_VOTERS = ("decision_tree", "random_forest", "knn")


class Pipeline(Model):
    settings: PipelineSettings

    @classmethod
    def uses_vectors(cls, settings: PipelineSettings, *, aspects: bool) -> bool:
        means = settings.features.mean_vectors
        return bool(aspects and settings.features.nearby) or (
            means is not None and means.source == "pretrained"
        )

    @property
    def smoothing(self) -> float:
        """That no tree or neighbour voted for a label does not rule it out."""
        return 0.02 if self.settings.classifier.__struct_config__.tag in _VOTERS else 0

    @cached_property
    def normaliser(self) -> Normaliser:
        return Normaliser(self.settings.normaliser)

    def _fit(self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions) -> FitLog:
        if not isinstance(self.settings.classifier, Mlp):
            options.refuse_lightning()
        check_features(self.settings, self.vectors, aspects=self.task.takes_aspects)
        labelled = [
            LabelledCorpus(self.normaliser.corpus(each), self.targets(each))
            for each in (train, dev)
        ]
        details = {}
        if first := options.refit_of:
            self.settings = first.settings  # as the search left them
        elif self.settings.search:
            from aspectum.classical.search import search  # loads joblib

            self.settings, details["search"] = search(
                self.settings, self.vectors, train, labelled[0], labelled[1], options
            )
        fitter = Fitter(self.settings, self.vectors, labelled[0], labelled[1], options)
        self.features, self.classifier = (
            fitter.features,
            fitter.classifier(self.settings, calibrated=True),
        )
        if first:  # dev is training data now, so it cannot calibrate
            scales = first.classifier.arrays.items()
            self.classifier.arrays |= {n: each for n, each in scales if n.split(".")[-1] == "scale"}
        log = self.classifier.log
        return FitLog(log.history, log.seconds, log.details | details)

    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
        examples = [_cropped(each) if len(each[0]) > 2 * _REACH else each for each in examples]
        part = np.cumsum([len(each[0]) + 50 for each in examples]) // _SCORING_CHARACTERS
        edges = [0, *(np.flatnonzero(np.diff(part)) + 1).tolist(), len(examples)]
        chunks = (examples[start:end] for start, end in pairwise(edges))
        features = (self.features.transform(self.normaliser.corpus(chunk)) for chunk in chunks)
        return np.concatenate([self.classifier.probabilities(each) for each in features])

    def word_views(self, train: Sequence[Example]) -> WordViews:
        labelled = LabelledCorpus(self.normaliser.corpus(train), self.targets(train))
        return word_views(self.features, self.classifier, labelled, self.labels)

    def save_state(self, folder: Path) -> None:
        write_json(folder / "words.json", self.features.vocabulary)
        parts = {"features": self.features.state(), "classifier": self.classifier.arrays}
        write_arrays(folder / "weights.safetensors", prefixed(parts))

    def load_state(self, folder: Path) -> None:
        arrays = read_arrays(folder / "weights.safetensors")
        self.features = Features(self.settings, self.vectors, aspects=self.task.takes_aspects)
        self.features.restore(
            read_json(folder / "words.json", FeatureWords), nested(arrays, "features")
        )
        self.classifier = new_classifier(self.settings.classifier)
        self.classifier.arrays = nested(arrays, "classifier")
        try:  # the parts have many arrays; using them once is the simplest check that they fit
            probe = self.predict_proba([Example("a b", ((0, 1),) * self.task.takes_aspects)])
            probe.reshape(1, len(self.labels))
        except (KeyError, IndexError, ValueError) as error:
            raise AspectumError(
                f"{folder} is damaged: its weights do not fit its settings."
            ) from error


def _cropped(example: Example) -> Example:
    if not example.spans:
        return example
    start, end = max(example.spans[0][0] - _REACH, 0), example.spans[0][1] + _REACH
    spans = tuple((a - start, b - start) for a, b in example.spans if b <= end)
    return Example(example.text[start:end], spans, example.label)
