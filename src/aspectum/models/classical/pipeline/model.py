"""The pipeline behind the model contract."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from aspectum.errors import AspectumError
from aspectum.example import Example
from aspectum.files import read_json, write_json
from aspectum.models.arrays import read_arrays, write_arrays
from aspectum.models.base import Model
from aspectum.models.classical.pipeline.classifiers import new_classifier
from aspectum.models.classical.pipeline.features import Features, check_features
from aspectum.models.classical.pipeline.features.block import Vocabulary
from aspectum.models.classical.pipeline.fitting import Fitter, LabelledCorpus
from aspectum.models.classical.pipeline.parts import nested, prefixed
from aspectum.models.classical.pipeline.settings import Mlp, PipelineSettings
from aspectum.models.classical.pipeline.words import word_views
from aspectum.models.fit import FitLog, FitOptions
from aspectum.models.results import WordViews
from aspectum.text.normaliser import Normaliser

_SCORING_CHARACTERS = 400_000  # of the texts whose features are held at a time
_VOTERS = ("decision_tree", "random_forest", "knn")


class Pipeline(Model):
    settings_type = PipelineSettings
    settings: PipelineSettings

    @classmethod
    def uses_vectors(cls, settings: PipelineSettings, *, aspects: bool) -> bool:
        means = settings.features.mean_vectors
        return bool(aspects and settings.features.nearby) or (
            means is not None and means.source == "pretrained"
        )

    @property
    def doubt(self) -> float:
        """That no tree or neighbour voted for a label does not rule it out."""
        return 0.02 if self.settings.classifier.__struct_config__.tag in _VOTERS else 0

    @cached_property
    def normaliser(self) -> Normaliser:
        return Normaliser(self.settings.normaliser)

    def _fit(self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions) -> FitLog:
        if not isinstance(self.settings.classifier, Mlp):
            options.refuse_devices()
        check_features(self.settings, self.vectors, aspects=self.has_aspects)
        labelled = [
            LabelledCorpus(self.normaliser.corpus(each), self.targets(each))
            for each in (train, dev)
        ]
        details = {}
        if self.settings.search:
            from aspectum.models.classical.pipeline.search import search  # loads joblib

            self.settings, details["search"] = search(
                self.settings, self.vectors, train, labelled[0], labelled[1], options
            )
        fitter = Fitter(self.settings, self.vectors, labelled[0], labelled[1], options)
        self.features, self.classifier = (
            fitter.features,
            fitter.classifier(self.settings, calibrated=True),
        )
        log = self.classifier.log
        return FitLog(log.history, log.seconds, log.details | details)

    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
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
        self.features = Features(self.settings, self.vectors, aspects=self.has_aspects)
        self.features.restore(
            read_json(folder / "words.json", Vocabulary), nested(arrays, "features")
        )
        self.classifier = new_classifier(self.settings.classifier)
        self.classifier.arrays = nested(arrays, "classifier")
        try:  # the parts have many arrays; using them once is the simplest check that they fit
            probe = self.predict_proba([Example("a b", ((0, 1),) * self.has_aspects)])
            probe.reshape(1, len(self.labels))
        except (KeyError, IndexError, ValueError) as error:
            raise AspectumError(
                f"{folder} is damaged: its weights do not fit its settings."
            ) from error
