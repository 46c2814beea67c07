"""The contract that every model keeps."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Protocol

import msgspec
import numpy as np

from aspectum import __version__
from aspectum.data.rows import RowError, locate
from aspectum.errors import AspectumError
from aspectum.example import Example, Span
from aspectum.files import write_json
from aspectum.limits import MAX_TEXT_CHARACTERS
from aspectum.models.calibration import fit_temperature, tempered
from aspectum.models.explanation import Explanation
from aspectum.models.fit import FitLog, FitOptions
from aspectum.models.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    TAGGER_FOLDER,
    Manifest,
    StoredVectors,
)
from aspectum.models.mentions import find_mentions
from aspectum.models.results import Mention, Prediction, WordViews
from aspectum.models.seen import SeenTexts
from aspectum.outputs import OutputFolder, check_new_folder
from aspectum.settings import Settings
from aspectum.text.languages import foreign_language, languages_of
from aspectum.text.topics import Topics
from aspectum.vectors.cache import VectorSource
from aspectum.vectors.table import WordVectors

TopicWords = Mapping[str, Iterable[str] | str]


class TermFinder(Protocol):
    settings: Any
    network: Any

    def find(self, texts: Sequence[str]) -> list[list[Span]]: ...

    def save(self, folder: Path) -> None: ...


class Model(ABC):
    """A subclass is found by its module's name, under which the module exports it as `MODEL`."""

    settings_type: ClassVar[type[Settings]]
    needs_aspects: ClassVar[bool] = False
    weighs_extra: ClassVar[bool] = False  # or extra examples simply join the training set

    def __init__(self, settings: Any, vectors: WordVectors | None = None) -> None:
        self.settings, self.vectors = settings, vectors
        self.vector_source = VectorSource()  # to import the vectors again if the cache is lost
        self.label_counts: dict[str, int] = {}  # in the training set, in the order of `labels`
        self.has_aspects = False  # or it judges whole reviews
        self.temperature = 1.0  # fitted on dev
        self.tagger: TermFinder | None = None
        self.seen = SeenTexts.of(complete=False)
        self.languages: list[str] = []  # that it reads; empty for any

    @classmethod
    def uses_vectors(cls, settings: Any, *, aspects: bool) -> bool:
        return False

    @property
    def labels(self) -> list[str]:
        return list(self.label_counts)

    @property
    def is_large(self) -> bool:
        """Whether one batch keeps all cores busy, and a second copy would cost too much memory."""
        return False

    @property
    def gains_from_threads(self) -> bool:
        """Whether batches are worth scoring side by side: most of the work is outside Python."""
        return False

    def use_bfloat16(self) -> None:
        raise AspectumError("bfloat16 only speeds up a model with an encoder; leave it out.")

    @property
    def doubt(self) -> float:
        """What calibration adds to every probability."""
        return 0

    @property
    def majority_label(self) -> str:
        return max(self.label_counts, key=self.label_counts.__getitem__)

    @classmethod
    def dependencies(cls, settings: Any) -> dict[str, str]:
        """Fingerprints of the files that the settings name, so that a run is known by them too."""
        return {}

    def fit(
        self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions | None = None
    ) -> FitLog:
        options = options or FitOptions()
        self.label_counts = dict(sorted(Counter(str(each.label) for each in train).items()))
        self.has_aspects = bool(train[0].spans)
        if len(self.label_counts) < 2:
            raise AspectumError("Training needs examples of two labels or more.")
        self.require_labels(dev)
        if options.unlabelled and not getattr(self.settings, "teacher", None):
            raise AspectumError("data.unlabelled needs model=memnet_plus and a model.teacher.")
        if options.extra and not self.weighs_extra:
            train = [*train, *options.extra]
        texts = [each.text for each in (*train, *options.extra, *options.unlabelled)]
        self.seen = SeenTexts.of(texts, (each.text for each in dev))
        self.languages = languages_of(texts)
        log = self._fit(train, dev, options)
        self.temperature = fit_temperature(self._probabilities(dev), self.targets(dev), self.doubt)
        return log

    def unreadable(self, text: str) -> str | None:
        """Why the model cannot judge this text, if it cannot."""
        if language := foreign_language(text, self.languages):
            return f"the model reads {' and '.join(self.languages)}, and this may be {language}"
        return None

    def require_labels(self, examples: Sequence[Example]) -> None:
        if lost := {str(each.label) for each in examples} - self.label_counts.keys():
            raise AspectumError(f"There are too few texts labelled '{min(lost)}' to train on.")

    def targets(self, examples: Sequence[Example]) -> np.ndarray:
        """Each example's label as its index in `labels`."""
        index: dict[str | None, int] = {label: i for i, label in enumerate(self.labels)}
        return np.array([index[example.label] for example in examples], np.int64)

    @abstractmethod
    def _fit(self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions) -> FitLog:
        """Learn from `train`; `dev` may only steer choices such as when to stop."""

    @abstractmethod
    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
        """As (examples, labels), before calibration. There is at least one example."""

    def calibrated(self, probabilities: np.ndarray) -> np.ndarray:
        return tempered(probabilities, self.temperature, self.doubt)

    def predict_proba(self, examples: Sequence[Example]) -> np.ndarray:
        """Calibrated probabilities as (examples, labels)."""
        return self.calibrated(self._probabilities(examples))

    @abstractmethod
    def save_state(self, folder: Path) -> None:
        """Write what was learned, as data that cannot run code when read."""

    @abstractmethod
    def load_state(self, folder: Path) -> None:
        """Read what `save_state` wrote."""

    @property
    def has_attention(self) -> bool:
        return False

    def explain_examples(self, examples: Sequence[Example]) -> list[Explanation]:
        raise AspectumError("This model has no attention to show; the memnet models have.")

    def find_terms(self, sentences: Sequence[str]) -> list[list[Span]]:
        if self.tagger is None:
            raise AspectumError(
                "This model cannot find aspects by itself. Name your topics (--aspects FILE), "
                "or train one that can: experiment=analyzer."
            )
        return self.tagger.find(sentences)

    def word_views(self, train: Sequence[Example]) -> WordViews:
        return WordViews()

    def save(self, folder: str | Path) -> None:
        """Write a self-contained copy into a new folder."""
        folder = Path(folder).expanduser()
        check_new_folder(folder)
        with OutputFolder(folder, "model").filling() as draft:
            self.save_without_vectors(draft)
            if self.vectors:
                self.vectors.copy_to(draft / "vectors")

    def save_without_vectors(self, folder: Path) -> None:
        """Fill an empty folder. Pretrained vectors are referred to, not copied."""
        vectors = self.vectors
        manifest = Manifest(
            FORMAT_VERSION,
            __version__,
            type(self).__module__.split(".")[3],
            self.label_counts,
            self.has_aspects,
            msgspec.to_builtins(self.settings),
            StoredVectors(self.vector_source, vectors.dim, vectors.fingerprint)
            if vectors
            else None,
            self.temperature,
            msgspec.to_builtins(self.tagger.settings) if self.tagger else None,
            self.languages,
        )
        self.seen.save(folder)
        self.save_state(folder)
        if self.tagger:
            self.tagger.save(folder / TAGGER_FOLDER)
        write_json(folder / MANIFEST, manifest)

    def predict(self, text: str, aspects: Iterable[str] | str = ()) -> list[Prediction]:
        """One prediction an aspect, or a single one if the model judges whole reviews."""
        return self._predictions(self.examples(text, aspects))

    def predict_many(self, items: Iterable[tuple[str, str] | str]) -> list[Prediction]:
        """One prediction for each (text, aspect) pair, or for each whole review."""
        pairs = ((item, ()) if isinstance(item, str) else item for item in items)
        return self._predictions([each for pair in pairs for each in self.examples(*pair)])

    def analyze(self, text: str, topics: TopicWords | None = None) -> list[Mention]:
        """The aspects in a review, each with its prediction. `topics` replace the tagger."""
        return self.analyze_many([text], topics)[0]

    def analyze_many(
        self, texts: Iterable[str], topics: TopicWords | None = None
    ) -> list[list[Mention]]:
        if not self.has_aspects:
            raise AspectumError("This model judges whole reviews; use predict.")
        reviews = list(texts)
        if any(len(review) > MAX_TEXT_CHARACTERS for review in reviews):
            raise AspectumError(f"A text is longer than {MAX_TEXT_CHARACTERS:,} characters.")
        found, _ = find_mentions(reviews, self.find_terms if topics is None else Topics(topics))
        mentions: list[list[Mention]] = [[] for _ in reviews]
        predictions = self._predictions([each.example for each in found])
        for (review, example, (start, end), topic), judged in zip(found, predictions, strict=True):
            verdict = (judged.label, judged.confidence, judged.probabilities)
            aspect = reviews[review][start:end]
            mentions[review].append(Mention(aspect, start, end, topic, *verdict, example.text))
        return mentions

    def explain(self, text: str, aspects: Iterable[str] | str = ()) -> list[Explanation]:
        """For each aspect, the prediction and every hop's attention over the text's words."""
        return self.explain_examples(self.examples(text, aspects))

    def examples(self, text: str, aspects: Iterable[str] | str = ()) -> list[Example]:
        wanted: list[Any] = [aspects] if isinstance(aspects, str) else list(aspects)
        if self.has_aspects and not wanted:
            raise AspectumError("This model judges aspects: name at least one.")
        if wanted and not self.has_aspects:
            raise AspectumError("This model judges whole reviews and takes no aspects.")
        try:
            if reason := self.unreadable(text):
                raise RowError(reason)
            return [locate(text, aspect) for aspect in wanted or [None]]
        except RowError as error:
            raise AspectumError(f"Cannot score {text[:60]!r}: {error}.") from error

    def _predictions(self, examples: list[Example]) -> list[Prediction]:
        rows, labels = self.predict_proba(examples).tolist() if examples else [], self.labels
        return [Prediction.of(each, labels, row) for each, row in zip(examples, rows, strict=True)]
