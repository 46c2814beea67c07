"""Checking the texts that the Python API is given, which often come out of a data frame."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from aspectum.data.frames import is_frame
from aspectum.errors import AspectumError


def as_text(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, float) or type(value).__name__ == "NAType":
        raise AspectumError(f"{name} is missing ({value}). Drop or fill the empty cells first.")
    raise AspectumError(f"{name} must be one string, not {type(value).__name__}.")


def as_texts(values: Any, name: str) -> list[str]:
    return [as_text(each, f"{name}[{index}]") for index, each in enumerate(_items(values, name))]


def as_pairs(items: Any) -> Iterator[tuple[str, Any]]:
    """(text, aspects), from pairs or from texts alone."""
    for index, item in enumerate(_items(items, "items")):
        if isinstance(item, str) or not hasattr(item, "__len__"):
            item = (item, ())
        if len(item) != 2:
            raise AspectumError(
                f"items[{index}] must be a text, or a pair of a text and an aspect."
            )
        text, aspects = item
        if not (isinstance(text, str) and isinstance(aspects, str | Iterable)):
            as_text(text, f"The text of items[{index}]")
            as_text(aspects, f"The aspect of items[{index}]")
        yield text, aspects


def _items(values: Any, name: str) -> Iterable[Any]:
    if is_frame(values):
        raise AspectumError(
            f"{name} is a whole data frame. Give a column, as in frame['text'], or pairs, as in "
            "zip(frame['text'], frame['aspect'])."
        )
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise AspectumError(f"{name} must be a list, not {type(values).__name__}.")
    return values
