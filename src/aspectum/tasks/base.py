"""What every task says about itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from aspectum.data.rows import RowParser
from aspectum.data.table import ReadOptions, Table
from aspectum.evaluation.harness import Evaluation, Fit, cross_validate, evaluate
from aspectum.evaluation.metrics import Scores
from aspectum.records import Document, Example, examples_of

if TYPE_CHECKING:
    from aspectum.models.base import Model


class Task(ABC):
    name: str
    takes_aspects: bool  # whether a question to the model names an aspect
    parts: frozenset[str] = frozenset()  # of an opinion, that it finds and its files must annotate

    @property
    def least_parts(self) -> frozenset[str]:
        """Those that will do for a trained model, to score it or to go on from it."""
        return self.parts

    def examples(self, documents: Sequence[Document]) -> list[Example]:
        """The questions that the documents answer."""
        return examples_of(documents)

    @abstractmethod
    def ask(self, text: str, aspects: Sequence[str], model: Any) -> list[Example]:
        """A user's questions about one text."""

    @abstractmethod
    def columns(self, example: Example) -> dict[str, str]:
        """The example as a row of a table that Aspectum can read again."""

    def row_parser(self, table: Table, options: ReadOptions, model: Model) -> RowParser:
        """Reads a user's questions from a table."""
        return RowParser(table, options, aspects=self.takes_aspects)

    def cross_validate(
        self, fit: Fit, documents: Sequence[Document], folds: int, dev_share: float, seed: int
    ) -> tuple[Scores, list[Scores]]:
        return cross_validate(fit, self.examples(documents), folds, dev_share, seed)

    def evaluate(
        self,
        model: Model,
        documents: Sequence[Document],
        *,
        published: bool = False,
        is_dev: bool = False,
    ) -> Evaluation:
        return evaluate(model, self.examples(documents), published=published, is_dev=is_dev)
