"""Which categories a text speaks of, and the polarity of each, as in SemEval-2014 and 2016."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from aspectum.data.opinions import category_key
from aspectum.data.rows import RowError, RowParser, locate
from aspectum.data.table import ReadOptions, Table
from aspectum.errors import AspectumError
from aspectum.evaluation.matching import Items, matches_of
from aspectum.evaluation.metrics import ClassScores
from aspectum.networks.batch import Batch
from aspectum.networks.passages import TextPassages
from aspectum.records import CategoryExample, Document, Example, Opinion
from aspectum.tasks.finding import THRESHOLDS, Finding, PassageInputs
from aspectum.training.inputs import Objective, Tensor


class Categories(Finding):
    """F1 is that of detection. Accuracy is that of the polarity, given a true category."""

    name, parts = "categories", frozenset({"category"})

    def examples(self, documents: Sequence[Document]) -> list[Any]:
        return [
            CategoryExample(document.text, (), each.polarity, each.category)
            for document in documents
            for each in document.opinions
            if each.polarity and each.category
        ]

    def ask(self, text: str, aspects: Sequence[str], model: Any) -> list[Any]:
        if not aspects:
            raise AspectumError(f"Name at least one category: {', '.join(model.categories)}.")
        return [_example(locate(text, None).text, each, model.categories) for each in aspects]

    def columns(self, example: Example) -> dict[str, str]:
        return {"text": example.text, "category": example.aspect, "label": str(example.label)}

    def row_parser(self, table: Table, options: ReadOptions, model: Any) -> RowParser:
        return _CategoryParser(table, options, model.categories)

    def item(self, opinion: Opinion, document: Document) -> Hashable | None:
        return category_key(opinion.category) if opinion.category else None

    def breakdown(self, found: Items, true: Items) -> tuple[dict[str, ClassScores], ...]:
        names = sorted(map(str, set().union(*true)))
        return {name: matches_of(found, true, {name: name}.get) for name in names}, {}


def _example(text: str, name: str, categories: list[str]) -> CategoryExample:
    known = next((each for each in categories if category_key(each) == category_key(name)), None)
    if known is None:
        raise RowError(
            f"{name[:80]!r} is none of the model's categories: {', '.join(categories)[:500]}"
        )
    return CategoryExample(text, aspect=known)


class _CategoryParser(RowParser):
    def __init__(self, table: Table, options: ReadOptions, categories: list[str]) -> None:
        super().__init__(table, options, aspects=False)
        column = None if options.named("aspect") else table.column("category", options)
        self._category = table.required_column("aspect", options) if column is None else column
        self._categories = categories

    def parse(self, cells: list[str]) -> Any:
        return _example(super().parse(cells).text, cells[self._category], self._categories)


class CategoryInputs(PassageInputs):
    """A target is (categories, 1 + labels): whether each is there, and its labels' counts."""

    def __init__(
        self,
        passages: TextPassages,
        documents: Sequence[Document],
        own: int,
        ratio: float | None,
        labels: list[str],
        categories: list[str],
    ) -> None:
        super().__init__(passages, documents, own, ratio)
        self.documents, self.labels = documents, labels
        self.categories = {category_key(name): index for index, name in enumerate(categories)}

    def targets(self, rows: np.ndarray, batch: Batch) -> tuple[Batch, np.ndarray]:
        targets = np.zeros((len(rows), len(self.categories), 1 + len(self.labels)), np.float32)
        for own, text in zip(targets, self.passages.texts[rows], strict=True):
            for each in self.documents[text].opinions:
                if (index := self.categories.get(category_key(each.category or ""))) is not None:
                    own[index, 0] = 1
                    if each.polarity:
                        own[index, 1 + self.labels.index(each.polarity)] += 1
        return batch, targets


class CategoryObjective(Objective):
    metrics = ("f1", "accuracy")

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        from torch.nn.functional import binary_cross_entropy_with_logits

        presence = binary_cross_entropy_with_logits(
            outputs[..., 0], targets[..., 0], reduction="sum"
        )
        return presence - (targets[..., 1:] * outputs[..., 1:].log_softmax(2)).sum()

    def tally(self, outputs: Tensor, targets: Tensor) -> np.ndarray:
        """A row for each threshold: categories right, found and true; labels right and true."""
        true, labels = targets[..., 0] > 0, targets[..., 1:]
        judged = labels.gather(2, outputs[..., 1:].argmax(2, keepdim=True)).sum(), labels.sum()
        found = (outputs[..., 0].sigmoid() > each for each in THRESHOLDS)
        rows = ([(each & true).sum(), each.sum(), true.sum(), *judged] for each in found)
        return np.array([[float(count) for count in row] for row in rows])

    def scores(self, tally: np.ndarray) -> dict[str, float]:
        f1 = 2 * tally[:, 0] / tally[:, 1:3].sum(1).clip(1)
        return {"f1": f1.max(), "accuracy": tally[0, 3] / max(tally[0, 4], 1)}
