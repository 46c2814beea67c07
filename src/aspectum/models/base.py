"""The contract that every model keeps."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec
import numpy as np

from aspectum import __version__
from aspectum.data.rows import RowError
from aspectum.errors import AspectumError
from aspectum.files import write_json
from aspectum.limits import MAX_TEXT_CHARACTERS
from aspectum.models.arguments import as_pairs, as_text, as_texts
from aspectum.models.calibration import fit_temperature, tempered
from aspectum.models.explanation import Explanation
from aspectum.models.manifest import FORMAT_VERSION, MANIFEST, Manifest, StoredVectors
from aspectum.models.mentions import find_mentions
from aspectum.models.results import Mention, Prediction, WordViews
from aspectum.models.seen import SeenTexts
from aspectum.networks.batch import Batch
from aspectum.outputs import OutputFolder, check_new_folder
from aspectum.records import Document, Example, Span
from aspectum.runtime.executor import Parallelism
from aspectum.tasks import POLARITY, Task
from aspectum.text.languages import foreign_language, languages_of
from aspectum.text.topics import Topics
from aspectum.training.options import FitLog, FitOptions
from aspectum.vectors.cache import VectorSource
from aspectum.vectors.table import WordVectors

if TYPE_CHECKING:
    from aspectum.models.registry import Kind
    from aspectum.models.text_network import TextNetwork
    from aspectum.networks.network import Network

TopicWords = Mapping[str, Iterable[str] | str]


class Model(ABC):
    """A subclass writes `_fit`, `_probabilities`, `save_state` and `load_state`."""

    tasks: ClassVar[tuple[str, ...]] = ("polarity", "review")
    learns_on: ClassVar[bool] = False  # can start from saved weights, and weighs extra data itself
    kind: Kind

    def __init__(self, settings: Any, vectors: WordVectors | None = None) -> None:
        self.settings, self.vectors = settings, vectors
        self.task: Task = POLARITY
        self.vector_source = VectorSource()  # to import the vectors again if the cache is lost
        self.label_counts: dict[str, int] = {}  # in the training set, in the order of `labels`
        self.temperature = 1.0  # fitted on dev
        self.seen = SeenTexts.of(complete=False)
        self.languages: list[str] = []  # that it reads; empty for any
        self.log = FitLog()
        self.reopen: Callable[[], Model] | None = None  # lets the executor use other processes

    # Training

    @classmethod
    def uses_vectors(cls, settings: Any, *, aspects: bool) -> bool:
        return False

    @classmethod
    def for_task(cls, task: Task) -> type[Model]:
        return cls

    def fit(
        self, train: Sequence[Document], dev: Sequence[Document], options: FitOptions | None = None
    ) -> FitLog:
        options = self._prepare(train, dev, options or FitOptions())
        own, held = self.task.examples(train), self.task.examples(dev)
        self.require_labels(held)
        extra = [] if self.learns_on else self.task.examples(options.extra)
        self.log = self._fit(own + extra, held, options)
        self._calibrate(held, options)
        return self.log

    def _prepare(
        self, train: Sequence[Document], dev: Sequence[Document], options: FitOptions
    ) -> FitOptions:
        """Notes the labels, texts and languages that it is about to learn."""
        examples = self._labelled(train)
        counts = Counter(str(each.label) for each in examples)
        texts = [e.text for e in train] if self.task.parts else [e.text for e in examples]
        texts += [each.text for each in (*options.extra, *options.unlabelled)]
        seen, languages = SeenTexts.of(texts, (each.text for each in dev)), languages_of(texts)
        if options.warm_start:
            self.require_labels(examples)
            counts.update(self.label_counts)
            seen, languages = (
                seen | self.seen,
                self.languages and sorted({*self.languages, *languages}),
            )
        if len(counts) < 2:
            raise AspectumError("Training needs examples of two labels or more.")
        if options.unlabelled and not getattr(self.settings, "teacher", None):
            raise AspectumError("data.unlabelled needs a network with a model.teacher.")
        self.label_counts, self.seen, self.languages = dict(sorted(counts.items())), seen, languages
        if options.refit_of:
            return replace(options, last_epoch=options.refit_of.log.details.get("best_epoch"))
        return options

    def _labelled(self, documents: Sequence[Document]) -> list[Example]:
        return self.task.examples(documents)

    def _calibrate(self, dev: Sequence[Example], options: FitOptions) -> None:
        if options.refit_of:
            self.temperature = options.refit_of.temperature
        else:
            probabilities, targets = self._probabilities(dev), self.targets(dev)
            self.temperature = fit_temperature(probabilities, targets, self.smoothing)

    def require_labels(self, examples: Sequence[Example]) -> None:
        if lost := {str(each.label) for each in examples} - self.label_counts.keys():
            raise AspectumError(
                f"There are too few texts labelled '{min(lost)}' to train on: the model's labels "
                f"are {', '.join(self.labels)}."
            )

    def targets(self, examples: Sequence[Example]) -> np.ndarray:
        """Each example's label as its index in `labels`."""
        index: dict[str | None, int] = {label: i for i, label in enumerate(self.labels)}
        return np.array([index[example.label] for example in examples], np.int64)

    @abstractmethod
    def _fit(self, train: Sequence[Example], dev: Sequence[Example], options: FitOptions) -> FitLog:
        """Learn from `train`; `dev` may only steer choices such as when to stop."""

    # What it is

    @property
    def labels(self) -> list[str]:
        return list(self.label_counts)

    @property
    def majority_label(self) -> str:
        return max(self.label_counts, key=self.label_counts.__getitem__)

    @property
    def smoothing(self) -> float:
        """What calibration adds to every probability."""
        return 0

    @property
    def networks(self) -> list[TextNetwork]:
        return []

    @property
    def module(self) -> Network:
        """The trained torch module, with a `backbone` and a `head`. Changes to it take effect."""
        if not self.networks:
            raise AspectumError("This model is no neural network, so it has no torch module.")
        return self.networks[0].module

    @property
    def has_attention(self) -> bool:
        return False

    @property
    def is_large(self) -> bool:
        """Whether it has an encoder that runs on the CPU, and so takes long over a few rows."""
        return any(each.is_large and each.device == "cpu" for each in self.networks)

    @property
    def parallelism(self) -> Parallelism:
        kinds = {each.parallelism for each in self.networks}
        return "none" if "none" in kinds else "threads" if "threads" in kinds else "processes"

    def use(self, device: str, *, bfloat16: bool = False) -> None:
        if bfloat16 and not any(each.is_large for each in self.networks):
            raise AspectumError("bfloat16 only speeds up a model with an encoder; leave it out.")
        if device not in ("auto", "cpu") and not self.networks:
            raise AspectumError(f"Only a neural model can use the device '{device}'.")
        for network in self.networks:
            network.use(device, bfloat16=bfloat16)

    # Answers for examples

    @abstractmethod
    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
        """As (examples, labels), before calibration. There is at least one example."""

    def calibrated(self, probabilities: np.ndarray) -> np.ndarray:
        return tempered(probabilities, self.temperature, self.smoothing)

    def predict_proba(self, examples: Sequence[Example]) -> np.ndarray:
        """Calibrated probabilities as (examples, labels)."""
        return self.calibrated(self._probabilities(examples))

    def explain_examples(self, examples: Sequence[Example]) -> list[Explanation]:
        raise AspectumError("This model has no attention to show; the memnet models have.")

    def find_terms(self, sentences: Sequence[str]) -> list[list[Span]]:
        raise AspectumError(
            "This model cannot find aspects by itself. Name your topics (--aspects FILE), "
            "or train one that can: experiment=analyzer."
        )

    def word_views(self, train: Sequence[Example]) -> WordViews:
        return WordViews()

    # Storage

    @abstractmethod
    def save_state(self, folder: Path) -> None:
        """Write what was learned, as data that cannot run code when read."""

    @abstractmethod
    def load_state(self, folder: Path) -> None:
        """Read what `save_state` wrote."""

    def save(self, folder: str | Path) -> None:
        """Write a copy that holds its word vectors too.

        Args:
            folder: A new or empty one.
        """
        check_new_folder(folder := Path(folder).expanduser())
        with OutputFolder(folder, "model").filling() as draft:
            self.save_without_vectors(draft)
            if self.vectors and self.vectors.is_cached:
                self.vectors.copy_to(draft / "vectors")

    def save_without_vectors(self, folder: Path) -> None:
        """Fill an empty folder. The cache's pretrained vectors are referred to, not copied."""
        if self.vectors and not self.vectors.is_cached:
            self.vectors.copy_to(folder / "vectors")
        self.save_state(folder)
        self.seen.save(folder)
        write_json(folder / MANIFEST, self.manifest())

    def manifest(self) -> Manifest:
        vectors = self.vectors
        return Manifest(
            FORMAT_VERSION,
            __version__,
            self.kind.name,
            self.label_counts,
            msgspec.to_builtins(self.settings),
            StoredVectors(self.vector_source, vectors.dim, vectors.fingerprint)
            if vectors
            else None,
            self.temperature,
            languages=self.languages,
            task=self.task.name,
        )

    # Answers for a user's texts

    def predict(self, text: str, aspects: Iterable[str] | str = ()) -> list[Prediction]:
        """One prediction an aspect, or a single one if the model judges whole reviews.

        Args:
            text: A sentence or a review. One that is `unreadable` gets an `error` and no label.
            aspects: Words of the text, in any letter case. All of an aspect's occurrences count.
        """
        return self._predictions(self.examples(text, aspects))

    def predict_many(self, items: Iterable[tuple[str, str] | str]) -> list[Prediction]:
        """One prediction an item, much faster than a loop over `predict`.

        Args:
            items: (text, aspect) pairs, or texts if the model judges whole reviews.
        """
        return self._predictions([e for pair in as_pairs(items) for e in self.examples(*pair)])

    def explain(self, text: str, aspects: Iterable[str] | str = ()) -> list[Explanation]:
        """For each aspect, the prediction and every hop's attention. Arguments as for `predict`."""
        self.require_readable(text)
        return self.explain_examples(self.examples(text, aspects))

    def encode(self, text: str, aspect: str) -> tuple[Batch, list[str]]:
        """What `module` takes for one aspect of a text, and the text's tokens."""
        raise AspectumError("This model is no neural network, so it has no batches.")

    def analyze(self, text: str, topics: TopicWords | None = None) -> list[Mention]:
        """The aspects in a review, or an extractor's opinions, each with its prediction.

        Args:
            text: A whole review. HTML is ignored. One that is `unreadable` has no mentions.
            topics: Each topic's words. They are looked for in place of the model's own finding.
        """
        return self.analyze_many([as_text(text, "text")], topics)[0]

    def analyze_many(
        self, texts: Iterable[str], topics: TopicWords | None = None
    ) -> list[list[Mention]]:
        """What `analyze` gives for each of the texts, such as a frame's column."""
        if not self.task.takes_aspects:
            raise AspectumError("This model judges whole reviews; use predict.")
        reviews = as_texts(texts, "texts")
        if any(len(review) > MAX_TEXT_CHARACTERS for review in reviews):
            raise AspectumError(f"A text is longer than {MAX_TEXT_CHARACTERS:,} characters.")
        reviews = ["" if self.unreadable(review) else review for review in reviews]
        found, probabilities, _ = find_mentions(
            self, reviews, None if topics is None else Topics(topics)
        )
        mentions: list[list[Mention]] = [[] for _ in reviews]
        for each, row in zip(found, probabilities.tolist(), strict=True):
            mentions[each.review].append(each.mention(reviews[each.review], self.labels, row))
        return mentions

    def unreadable(self, text: str) -> str | None:
        """Why the model cannot judge this text, or None if it can."""
        language = foreign_language(text, self.languages)
        if language is None or any(each.vocabulary.multilingual for each in self.networks):
            return None
        return f"the model reads {' and '.join(self.languages)}, and this may be {language}"

    def require_readable(self, text: str) -> None:
        if reason := self.unreadable(as_text(text, "text")):
            raise AspectumError(f"Cannot score {text[:60]!r}: {reason}.")

    def examples(self, text: str, aspects: Iterable[str] | str = ()) -> list[Example]:
        text = as_text(text, "text")
        wanted = [aspects] if isinstance(aspects, str) else as_texts(aspects, "aspects")
        try:
            return self.task.ask(text, wanted, self)
        except RowError as error:
            raise AspectumError(f"Cannot score {text[:60]!r}: {error}.") from error

    def _predictions(self, examples: list[Example]) -> list[Prediction]:
        rows, labels = self.predict_proba(examples).tolist() if examples else [], self.labels
        return [
            Prediction.refused(each, labels, reason)
            if (reason := self.unreadable(each.text))
            else Prediction.of(each, labels, row)
            for each, row in zip(examples, rows, strict=True)
        ]
