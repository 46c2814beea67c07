"""The models that find a text's opinions by themselves: triplets and quads, or categories."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from aspectum.arrays import softmax
from aspectum.data.opinions import category_key
from aspectum.errors import AspectumError
from aspectum.files import read_json, write_json
from aspectum.models import store
from aspectum.models.base import Model
from aspectum.models.neural import CHUNK, NeuralClassifier
from aspectum.networks.batch import scoring_rows
from aspectum.networks.passages import TextPassages, different_texts
from aspectum.records import Document, Example, Opinion, examples_of
from aspectum.tasks import CATEGORIES, Task
from aspectum.tasks.categories import CategoryInputs, CategoryObjective
from aspectum.tasks.completion import FLOOR, completed
from aspectum.tasks.finding import THRESHOLDS, Finding, Found, PassageInputs, plain_batch
from aspectum.tasks.pair_training import PairInputs, PairObjective
from aspectum.tasks.pairs import PairCode
from aspectum.training.inputs import Objective
from aspectum.training.options import FitLog, FitOptions

_CATEGORIES, _REHEARSAL = "categories.json", "rehearsal.json"
_FIRST_CHUNK = 1024  # texts
# Few new texts teach crude rules, so an epoch then rehearses more: this many, over their number.
_REHEARSED = 6000


class OpinionModel(NeuralClassifier):
    tasks = ("triplets", "quads", "categories")
    task: Finding
    categories: list[str] = []  # noqa: RUF012 (replaced, never changed)
    rehearsal: Sequence[str] = ()  # texts whose answers it is to keep when it goes on training

    @classmethod
    def for_task(cls, task: Task) -> type[Model]:
        return CategoryModel if task is CATEGORIES else PairModel

    @property
    def threshold(self) -> float:
        return float(self.network.weight("head.threshold")[0])

    def fit(
        self, train: Sequence[Document], dev: Sequence[Document], options: FitOptions | None = None
    ) -> FitLog:
        options = self._prepare(train, dev, options or FitOptions())
        self.require_labels(examples_of(dev))
        self._note_categories(train, options)
        others = [*self._usable(options.extra), *self._teachers_labels(options)]
        ratio = self.settings.extra_ratio
        if options.warm_start:
            if ratio and self.rehearsal:
                ratio = max(ratio, _REHEARSED / len(train) ** 2)
            train, others = self._completed(train), others + self.own_labels(self.rehearsal)
        documents = [*train, *others]
        self.network.vocabulary.extend([each.text for each in documents])
        inputs = self._inputs(documents, len(train), ratio)
        classes = (len(self.labels), len(self.categories))
        held = self._inputs(dev, len(dev), None)
        self.log = self.network.fit(inputs, held, self._objective(), classes, options)
        if options.refit_of:
            threshold = options.refit_of.threshold
        else:
            found = self.extract([each.text for each in dev], min(THRESHOLDS))
            threshold = self.task.best_threshold(dev, found)
        self.module.get_buffer("head.threshold").fill_(threshold)
        self.log.details["threshold"] = round(threshold, 3)
        if examples := self.task.examples(dev):
            self._calibrate(examples, options)
        return self.log

    def _note_categories(self, train: Sequence[Document], options: FitOptions) -> None:
        if "category" not in self.task.parts:
            return
        found = sorted({o.category for each in train for o in each.opinions if o.category})
        if not options.warm_start:
            self.categories = found
        elif new := [c for c in found if category_key(c) not in map(category_key, self.categories)]:
            raise AspectumError(
                f"init= keeps the saved model's categories, and '{new[0]}' is none."
            )

    def _usable(self, extra: Sequence[Document]) -> Sequence[Document]:
        return extra

    def _completed(self, documents: Sequence[Document]) -> Sequence[Document]:
        return documents

    def own_labels(self, texts: Sequence[str]) -> list[Document]:
        marked, found = self.task.parts | {"offsets"}, zip(texts, self.extract(texts), strict=True)
        return [Document(text, tuple(f.opinion for f in own), marked) for text, own in found]

    def _teachers_labels(self, options: FitOptions) -> list[Document]:
        if not self.settings.teacher:
            return []
        folder, *others = store.teacher_folders(self.settings.teacher)
        if others:
            raise AspectumError(f"An extractor takes one teacher, such as {folder}.")
        teacher = store.load_model(folder, options.device)
        if not isinstance(teacher, OpinionModel) or (teacher.task, teacher.labels) != (
            self.task,
            self.labels,
        ):
            raise AspectumError(
                f"The teacher {folder} must find {self.task.name}, with the same labels."
            )
        if not (texts := list(dict.fromkeys(each.text for each in options.unlabelled))):
            raise AspectumError(
                "An extractor's teacher needs texts to label: give data.unlabelled."
            )
        self.seen |= teacher.seen
        return teacher.own_labels(texts)

    def _passages(self, documents: Sequence[Document]) -> TextPassages:
        vocabulary = self.network.vocabulary
        return TextPassages(
            vocabulary.tokenise([each.text for each in documents]), vocabulary.limit
        )

    def _outputs(self, texts: Sequence[str]) -> Iterator[tuple[int, TextPassages, np.ndarray, Any]]:
        """For each batch: its chunk's first text, that chunk's passages, its rows, its outputs."""

        def batches() -> Iterator[Any]:
            start, size = (
                0,
                _FIRST_CHUNK,
            )  # the network is soon at work, while the next is tokenised
            while start < len(texts):
                tokens = self.network.tokenise(list(texts[start : start + size]))
                passages = TextPassages(tokens, self.network.vocabulary.limit)
                for rows in scoring_rows(passages.lengths, self.network.batch_tokens):
                    yield (start, passages, rows), plain_batch(passages, rows)
                start, size = start + size, min(2 * size, CHUNK)

        return ((*place, outputs) for place, outputs in self.network.run(batches()))

    @abstractmethod
    def _inputs(
        self, documents: Sequence[Document], own: int, ratio: float | None
    ) -> PassageInputs: ...

    @abstractmethod
    def _objective(self) -> Objective: ...

    @abstractmethod
    def extract(self, texts: Sequence[str], floor: float | None = None) -> list[list[Found]]:
        """Each text's opinions whose confidence is above the floor, by default dev's threshold."""

    @abstractmethod
    def unrepresentable(self, documents: Sequence[Document]) -> list[int]:
        """How many of each document's true items no output of the network could give."""

    def save_state(self, folder: Path) -> None:
        write_json(folder / _CATEGORIES, self.categories)
        if self.rehearsal:
            write_json(folder / _REHEARSAL, self.rehearsal)
        self.network.save(folder)

    def load_state(self, folder: Path) -> None:
        self.categories = read_json(folder / _CATEGORIES, list[str])
        if (folder / _REHEARSAL).is_file():
            self.rehearsal = read_json(folder / _REHEARSAL, list[str])
        self.network.load(folder, (len(self.labels), len(self.categories)))


class PairModel(OpinionModel):
    @property
    def code(self) -> PairCode:
        return PairCode(self.settings.longest_span, self.labels, self.categories)

    def _labelled(self, documents: Sequence[Document]) -> list[Example]:
        return examples_of(documents)  # with the implicit aspects

    def _inputs(
        self, documents: Sequence[Document], own: int, ratio: float | None
    ) -> PassageInputs:
        passages, extra_spans = self._passages(documents), self.settings.extra_spans
        return PairInputs(passages, documents, own, ratio, self.code, extra_spans)

    def _completed(self, documents: Sequence[Document]) -> Sequence[Document]:
        if "opinion" in documents[0].annotates:
            return documents
        found = self.extract([each.text for each in documents], FLOOR)
        return [completed(*each, self.threshold) for each in zip(documents, found, strict=True)]

    def _objective(self) -> Objective:
        return PairObjective(self.code)

    def _logits(self, outputs: Any) -> np.ndarray:
        return outputs[-1]

    @property
    def has_attention(self) -> bool:
        return self.settings.hops > 0

    def extract(self, texts: Sequence[str], floor: float | None = None) -> list[list[Found]]:
        found: list[dict[Opinion, Found]] = [{} for _ in texts]
        code, floor = self.code, floor or self.threshold
        for start, passages, rows, outputs in self._outputs(texts):
            for index, pair, confidence, shares in code.decode(outputs, floor):
                text = start + passages.texts[rows[index]]
                if opinion := code.opinion(pair, passages, rows[index], texts[text]):
                    found[text].setdefault(opinion, Found(opinion, confidence, shares.tolist()))
        return [sorted(own.values(), key=_place) for own in found]

    def unrepresentable(self, documents: Sequence[Document]) -> list[int]:
        return self.code.encode(self._passages(documents), documents)[1]


def _place(found: Found) -> tuple[Any, ...]:
    _, aspect, opinion, category = found.opinion
    return next(iter(aspect), opinion or ()), opinion or (), category or ""


class CategoryModel(OpinionModel):
    head = "aspectum.networks.categories:CategoryAttention"

    def _usable(self, extra: Sequence[Document]) -> Sequence[Document]:
        """A set with other categories says nothing about ours."""
        ours = {*map(category_key, self.categories)}
        known = {
            d.convention
            for d in extra
            for o in d.opinions
            if category_key(o.category or "") in ours
        }
        if lacking := {each.convention for each in extra} - known:
            raise AspectumError(
                f"The extra data {min(lacking)} has none of the training file's categories."
            )
        return extra

    def _inputs(
        self, documents: Sequence[Document], own: int, ratio: float | None
    ) -> PassageInputs:
        return CategoryInputs(
            self._passages(documents), documents, own, ratio, self.labels, self.categories
        )

    def _objective(self) -> Objective:
        return CategoryObjective()

    def _scores(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, categories, 1 + labels). In a long text, the window that is surest decides."""
        scores = np.zeros((len(texts), len(self.categories), 1 + len(self.labels)), np.float32)
        scores[..., 0] = -np.inf
        for start, passages, rows, outputs in self._outputs(texts):
            for text, own in zip(start + passages.texts[rows], outputs, strict=True):
                np.copyto(scores[text], own, where=own[:, :1] > scores[text, :, :1])
        return scores

    def _probabilities(self, examples: Sequence[Example]) -> np.ndarray:
        """A category that training never saw gets the same probability for every label."""
        texts, numbers = different_texts(examples)
        known = {category_key(name): index for index, name in enumerate(self.categories)}
        columns = np.array([known.get(category_key(each.aspect), -1) for each in examples])
        return softmax(self._scores(texts)[numbers, columns, 1:] * (columns >= 0)[:, None])

    def extract(self, texts: Sequence[str], floor: float | None = None) -> list[list[Found]]:
        scores, found = self._scores(texts), [list[Found]() for _ in texts]
        presence = (1 + np.tanh(scores[..., 0] / 2)) / 2  # the sigmoid, which cannot overflow so
        text, category = np.nonzero(presence > (floor or self.threshold))
        shares = self.calibrated(softmax(scores[text, category, 1:]))
        for row, column, own in zip(text.tolist(), category.tolist(), shares, strict=True):
            opinion = Opinion(self.labels[own.argmax()], category=self.categories[column])
            found[row].append(Found(opinion, float(presence[row, column]), own.tolist()))
        return found

    def unrepresentable(self, documents: Sequence[Document]) -> list[int]:
        known = {*map(category_key, self.categories)}
        return [len(self.task.items(each.opinions, each) - known) for each in documents]

    @property
    def has_attention(self) -> bool:
        return False

    def encode(self, text: str, aspect: str = "") -> tuple[Any, list[str]]:
        return self._encoded(Example(text, ((0, 1),)))
