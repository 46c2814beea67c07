"""What the tasks share in which a model finds a text's opinions by itself."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from aspectum.data.splits import fold_numbers, hold_out_documents, stand_ins
from aspectum.errors import AspectumError
from aspectum.evaluation.harness import Evaluation, Fit
from aspectum.evaluation.matching import Items, match_counts, match_intervals, matches
from aspectum.evaluation.metrics import ClassScores, Scores, score
from aspectum.evaluation.overlap import rows_to_score
from aspectum.networks.batch import Batch
from aspectum.networks.candidates import CONVENTIONS
from aspectum.networks.passages import TextPassages
from aspectum.records import Document, Opinion
from aspectum.tasks.base import Task
from aspectum.training.inputs import Inputs

if TYPE_CHECKING:
    from aspectum.models.base import Model

THRESHOLDS = (0.4, 0.35, 0.45, 0.3, 0.5, 0.25, 0.55, 0.2, 0.6, 0.15, 0.7)  # of a tie, the first


class Found(NamedTuple):
    opinion: Opinion
    confidence: float  # that all of it is right
    probabilities: list[float]  # of each label, if it is an opinion at all


class _Answer(NamedTuple):
    document: Document
    found: list[Found]
    probabilities: np.ndarray  # for the document's examples
    seen: bool
    unrepresentable: int


class Finding(Task):
    takes_aspects = True

    @abstractmethod
    def item(self, opinion: Opinion, document: Document) -> Hashable | None:
        """What must be equal for an opinion to be right. None if it counts neither way."""

    @abstractmethod
    def breakdown(self, found: Items, true: Items) -> tuple[dict[str, ClassScores], ...]:
        """The scores of some of the items, and of some of each item's parts."""

    def items(self, opinions: Sequence[Opinion], document: Document) -> set[Hashable]:
        return {self.item(each, document) for each in opinions} - {None}

    def best_threshold(self, documents: Sequence[Document], found: list[list[Found]]) -> float:
        true = [self.items(each.opinions, each) for each in documents]

        def f1(threshold: float) -> float:
            kept = ([f.opinion for f in own if f.confidence > threshold] for own in found)
            return matches([*map(self.items, kept, documents, strict=True)], true).f1

        return max(THRESHOLDS, key=f1)

    def evaluate(
        self,
        model: Model,
        documents: Sequence[Document],
        *,
        published: bool = False,
        is_dev: bool = False,
    ) -> Evaluation:
        if not self.examples(documents):
            count = len(documents)
            raise AspectumError(f"These {count:,} texts have no labelled aspect to score on.")
        return self._score(model, self._answers(model, documents, is_dev), published)

    def cross_validate(
        self, fit: Fit, documents: Sequence[Document], folds: int, dev_share: float, seed: int
    ) -> tuple[Scores, list[Scores]]:
        def fitted(fold: int, others: list[Document]) -> Model:
            return fit(fold, *hold_out_documents(others, dev_share, seed))

        pooled, each = self.out_of_fold(fitted, documents, folds, seed)
        return pooled.scores, each

    def out_of_fold(
        self,
        fit: Callable[[int, list[Document]], Model],
        documents: Sequence[Document],
        folds: int,
        seed: int,
    ) -> tuple[Evaluation, list[Scores]]:
        """Of all folds' answers together, and of each fold that has a labelled aspect."""
        numbers, answers = fold_numbers(stand_ins(documents), folds, seed), []
        for fold in range(folds):
            others, held = ([*compress(documents, (numbers == fold) == x)] for x in (False, True))
            model = fit(fold, others)
            model.require_labels(self.examples(held))
            answers.append(self._answers(model, held, False))
        scored = [own for own in answers if self.examples([each.document for each in own])]
        pooled = self._score(model, [*chain(*answers)], False)
        return pooled, [self._score(model, each, False).scores for each in scored]

    def _answers(self, model: Any, documents: Sequence[Document], is_dev: bool) -> list[_Answer]:
        texts, examples = [d.text for d in documents], [self.examples([d]) for d in documents]
        asked = [*chain(*examples)]
        judged = model.predict_proba(asked) if asked else np.empty((0, len(model.labels)))
        probabilities = np.split(judged, np.cumsum([*map(len, examples)]))[:-1]
        seen = model.seen.among(texts, dev=not is_dev).tolist()
        parts = (
            documents,
            model.extract(texts),
            probabilities,
            seen,
            model.unrepresentable(documents),
        )
        return [*map(_Answer, *parts, strict=True)]

    def _score(self, model: Model, answers: list[_Answer], published: bool) -> Evaluation:
        def item_sets(own: list[_Answer]) -> tuple[Items, Items]:
            found = [self.items([f.opinion for f in a.found], a.document) for a in own]
            return found, [self.items(a.document.opinions, a.document) for a in own]

        seen = np.array([each.seen for each in answers])
        kept, overlap = rows_to_score(seen, complete=model.seen.complete, published=published)
        overlap.score_of_all = matches(*item_sets(answers)).f1
        if not seen.all():
            overlap.score_of_unseen = matches(*item_sets([*compress(answers, ~seen)])).f1
        answers = [*compress(answers, kept)]
        if not (examples := self.examples([each.document for each in answers])):
            raise AspectumError("The texts that the model has not seen have no labelled aspect.")
        probabilities = np.concatenate([each.probabilities for each in answers])
        scores = score(examples, probabilities, model.labels, model.majority_label)
        found, true = item_sets(answers)
        whole = matches(found, true)
        scores.precision, scores.recall, scores.f1 = whole.precision, whole.recall, whole.f1
        scores.intervals, scores.seen = match_intervals(match_counts(found, true)), overlap
        scores.subsets, scores.parts = self.breakdown(found, true)
        scores.true_items = whole.support
        scores.unrepresentable = sum(each.unrepresentable for each in answers)
        rows = [row for index, each in enumerate(answers) for row in self._rows(index, each)]
        return Evaluation(examples, probabilities, scores, items=rows)

    def _rows(self, index: int, answer: _Answer) -> list[dict[str, Any]]:
        document, text = answer.document, answer.document.text
        true = {self.item(each, document): each for each in document.opinions}
        found = {self.item(each.opinion, document): each for each in reversed(answer.found)}
        rows = []
        for item in filter(None, true | found):
            opinion = found[item].opinion if item in found else true[item]
            spans = {"aspect": next(iter(opinion.aspect), None), "opinion": opinion.opinion}
            row: dict[str, Any] = {"document": index, "text": text}
            row |= {p: span and text[slice(*span)] for p, span in spans.items() if p in self.parts}
            row |= {"category": opinion.category} if "category" in self.parts else {}
            confidence = found[item].confidence if item in found else None
            rows.append(
                row | {"label": opinion.polarity, "true": item in true, "confidence": confidence}
            )
        return rows


def plain_batch(passages: TextPassages, rows: np.ndarray) -> Batch:
    """With one token as a stand-in for a given aspect, so that one graph serves both uses."""
    batch = passages.batch(rows)
    return batch._replace(
        passage=np.zeros(1, np.int64), offset=np.arange(batch.words.shape[1])[None]
    )


class PassageInputs(Inputs):
    """A row is a passage. An epoch has those of the first `own` documents, and some others."""

    def __init__(
        self, passages: TextPassages, documents: Sequence[Document], own: int, ratio: float | None
    ) -> None:
        self.passages, self.own = passages, int(passages.texts.searchsorted(own))
        names = list(dict.fromkeys(["", *(each.convention for each in documents)]))
        if len(names) > CONVENTIONS:
            raise AspectumError(f"data.extra may have {CONVENTIONS - 1} sources at most.")
        self.conventions = np.array([names.index(d.convention) for d in documents])[passages.texts]
        self.rows = np.arange(len(passages.texts))[
            : round(self.own * (1 + ratio)) if ratio else None
        ]
        self.lengths = passages.lengths[self.rows]

    def renew(self, random: np.random.Generator) -> None:
        others = self.own + random.permutation(len(self.passages.texts) - self.own)
        self.rows[self.own :] = others[: len(self.rows) - self.own]
        self.lengths = self.passages.lengths[self.rows]

    def batch(self, rows: np.ndarray) -> tuple[Batch, Any]:
        rows = self.rows[rows]
        return self.targets(
            rows, plain_batch(self.passages, rows)._replace(convention=self.conventions[rows])
        )

    @abstractmethod
    def targets(self, rows: np.ndarray, batch: Batch) -> tuple[Batch, Any]: ...
