"""What every task says about itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from aspectum.evaluation.harness import Evaluation, evaluate
from aspectum.records import Document, Example, examples_of

if TYPE_CHECKING:
    from aspectum.models.base import Model


class Task(ABC):
    name: str
    takes_aspects: bool  # whether a question to the model names an aspect

    def examples(self, documents: Sequence[Document]) -> list[Example]:
        """The questions that the documents answer."""
        return examples_of(documents)

    @abstractmethod
    def ask(self, text: str, aspects: Sequence[str]) -> list[Example]:
        """A user's questions about one text."""

    @abstractmethod
    def columns(self, example: Example) -> dict[str, str]:
        """The example as a row of a table that Aspectum can read again."""

    def evaluate(
        self,
        model: "Model",
        documents: Sequence[Document],
        *,
        published: bool = False,
        is_dev: bool = False,
    ) -> Evaluation:
        return evaluate(model, self.examples(documents), published=published, is_dev=is_dev)
