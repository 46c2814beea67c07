"""The model of the terms task: a tagger finds the aspects, and any aspect model judges them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from aspectum.arrays import softmax
from aspectum.evaluation.extraction import terms_of
from aspectum.models.base import Model
from aspectum.models.explanation import Explanation
from aspectum.models.manifest import TAGGER_FOLDER, Manifest
from aspectum.models.results import WordViews
from aspectum.models.seen import SeenTexts
from aspectum.models.text_network import TextNetwork
from aspectum.networks.batch import Batch, scoring_rows
from aspectum.networks.passages import TextPassages, ranges_of
from aspectum.networks.settings import TaggerSettings
from aspectum.records import Document, Example, Span, merged
from aspectum.tasks import TERMS
from aspectum.tasks.terms import LONGEST, TermInputs, decode_terms
from aspectum.text.located import Located
from aspectum.training.inputs import Objective
from aspectum.training.options import FitLog, FitOptions

_THRESHOLDS = (0.4, 0.35, 0.45, 0.3, 0.5, 0.25)  # tried on dev: recall against precision
_CHUNK = 8192  # texts tokenised at a time


class Analyzer(Model):
    def __init__(self, classifier: Model, settings: TaggerSettings) -> None:
        super().__init__(classifier.settings, classifier.vectors)
        self.classifier, self.kind, self.task = classifier, classifier.kind, TERMS
        self.tagger = TextNetwork("aspectum.networks.tagger:Tagger", settings, self.vectors)
        self.reuses = False  # the classifier as it is, so that only the tagger trains
        self._follow_classifier()

    def _follow_classifier(self) -> None:
        for name in (
            "settings",
            "vector_source",
            "label_counts",
            "temperature",
            "seen",
            "languages",
        ):
            setattr(self, name, getattr(self.classifier, name))

    @property
    def networks(self) -> list[TextNetwork]:
        return [*self.classifier.networks, self.tagger]

    def fit(
        self, train: Sequence[Document], dev: Sequence[Document], options: FitOptions | None = None
    ) -> FitLog:
        options, self.log = options or FitOptions(), FitLog()
        first = options.refit_of
        if not self.reuses:
            self.log = self.classifier.fit(
                train, dev, replace(options, refit_of=first and first.classifier)
            )
        self._follow_classifier()
        train, dev = merged(train), merged(dev)
        self.seen |= SeenTexts.of((each.text for each in train), (each.text for each in dev))
        own = FitOptions(
            options.seed,
            warm_start=options.warm_start and bool(self.tagger.weights),
            trainer=options.trainer,
            last_epoch=first and first.log.details["tagger"]["best_epoch"],
            workspace=options.workspace and options.workspace.with_suffix(".tagger"),
            progress=options.progress,
        )
        self.tagger.vocabulary.extend([each.text for each in train])
        inputs = (TermInputs(self.tagger.vocabulary, each) for each in (train, dev))
        log = self.tagger.fit(next(inputs), next(inputs), Objective(), 1 + LONGEST, own)
        threshold = first.threshold if first else self._best_threshold(dev)
        self.tagger.module.get_buffer("head.threshold").fill_(threshold)
        self.log.details["tagger"] = log.details | {"history": log.history}
        self.log.seconds["tagger"] = log.seconds["training"]
        return self.log

    @property
    def threshold(self) -> float:
        return float(self.tagger.weight("head.threshold")[0])

    def _best_threshold(self, dev: Sequence[Document]) -> float:
        texts, true = [each.text for each in dev], [terms_of(each) for each in dev]
        scored = self._term_probabilities(texts)

        def f1(threshold: float) -> float:
            found = decode_terms(texts, *scored, threshold)
            right = sum(len(each.keys() & own) for each, own in zip(true, found, strict=True))
            return right / max(sum(map(len, true)) + sum(map(len, found)), 1)

        return max(_THRESHOLDS, key=f1)

    def find_terms(self, sentences: Sequence[str]) -> list[list[Span]]:
        found = []
        for start in range(0, len(sentences), _CHUNK):
            chunk = list(sentences[start : start + _CHUNK])
            found += decode_terms(chunk, *self._term_probabilities(chunk), self.threshold)
        return found

    def _term_probabilities(self, texts: list[str]) -> tuple[Located, np.ndarray]:
        """For each token, that a term of each length from 1 on starts there."""
        passages = TextPassages(self.tagger.tokenise(texts), self.tagger.vocabulary.limit)
        probabilities = np.empty((len(passages.of_token), LONGEST), np.float32)
        batches = scoring_rows(passages.lengths, self.tagger.batch_tokens)
        for rows, logits in self.tagger.run((rows, passages.batch(rows)) for rows in batches):
            tokens = ranges_of(passages.first[rows], passages.lengths[rows])
            central = passages.of_token[tokens] == rows.repeat(passages.lengths[rows])
            probabilities[tokens[central]] = softmax(logits[central])[:, 1:]
        return passages.tokens.located, probabilities

    def manifest(self) -> Manifest:
        manifest = super().manifest()
        manifest.tagger = msgspec.to_builtins(self.tagger.settings)
        return manifest

    def save_state(self, folder: Path) -> None:
        self.classifier.save_state(folder)
        (folder / TAGGER_FOLDER).mkdir()
        self.tagger.save(folder / TAGGER_FOLDER)

    def load_state(self, folder: Path) -> None:
        self.classifier.load_state(folder)
        self.tagger.load(folder / TAGGER_FOLDER, 1 + LONGEST)

    # Whatever concerns a given aspect is the classifier's.

    def _fit(self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions) -> FitLog:
        return self.classifier._fit(train, dev, options)

    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
        return self.classifier._probabilities(examples)

    @property
    def smoothing(self) -> float:
        return self.classifier.smoothing

    @property
    def has_attention(self) -> bool:
        return self.classifier.has_attention

    def explain_examples(self, examples: Sequence[Example]) -> list[Explanation]:
        return self.classifier.explain_examples(examples)

    def encode(self, text: str, aspect: str) -> tuple[Batch, list[str]]:
        return self.classifier.encode(text, aspect)

    def word_views(self, train: Sequence[Example]) -> WordViews:
        return self.classifier.word_views(train)
