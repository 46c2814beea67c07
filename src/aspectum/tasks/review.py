"""The label of a whole review."""

from collections.abc import Sequence
from typing import Any

from aspectum.data.rows import locate
from aspectum.errors import AspectumError
from aspectum.records import Example
from aspectum.tasks.base import Task


class Review(Task):
    name, takes_aspects = "review", False

    def ask(self, text: str, aspects: Sequence[str], model: Any) -> list[Example]:
        if aspects:
            raise AspectumError("This model judges whole reviews and takes no aspects.")
        return [locate(text, None)]

    def columns(self, example: Example) -> dict[str, str]:
        return {"text": example.text, "label": str(example.label)}
