"""A cell that lists all of its text's aspects, as Label Studio, doccano and pandas write it."""

import ast
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from aspectum.data.hints import Hint
from aspectum.data.rows import PARAGRAPH
from aspectum.data.table import (
    COLUMN_NAMES,
    ReadOptions,
    Role,
    Row,
    Table,
    Unreadable,
    cell_text,
    matching_columns,
    plain_name,
)
from aspectum.errors import AspectumError
from aspectum.limits import MAX_TEXT_CHARACTERS

_LISTS = Hint("aspect term target label span entity entities annotation completion", "category")
_KEYS: dict[Role, tuple[str, ...]] = {
    "aspect": (*COLUMN_NAMES["aspect"], "target", "text"),
    "start": (*COLUMN_NAMES["start"], "startoffset"),
    "end": (*COLUMN_NAMES["end"], "endoffset"),
    "label": (*COLUMN_NAMES["label"], "labels"),
}
_NO_ASPECT = {"noaspectterm", "null"}


def with_listed_aspects(table: Table, options: ReadOptions) -> Table:
    """If a column holds such lists, the table with a row for each aspect."""
    if table.by_opinion is not None:  # such a format has its own rows, and none may be read yet
        return table
    columns = [i for i in _LISTS.columns(table.header) if any(map(_lists_some, table.sample(i)))]
    if not columns:
        return table
    if len(columns) > 1:
        raise table.ambiguous("aspect", columns, "Keep one of them.")
    texts = table.columns("text", options)
    if not texts:
        return table
    kept = [*texts, *matching_columns(table.header, "id", options)[:1]]
    header = [*(table.header[index] for index in kept), *_KEYS]
    return replace(table, header=header, rows=_rows(table, columns[0], kept, len(texts)))


def _rows(table: Table, column: int, kept: list[int], texts: int) -> Iterator[Row]:
    for number, cells in table.rows:
        if isinstance(cells, Unreadable):
            yield number, cells
            continue
        cells += [""] * (len(table.header) - len(cells))
        own = [cells[index] for index in kept]
        try:
            aspects = [*_aspects(_parsed(cells[column] or "[]"))]
        except ValueError as error:
            raise AspectumError(
                f"{table.place(number)}: {table.header[column]!r} is not a list of aspects."
            ) from error
        for aspect, start, end, label in aspects or [[""] * len(_KEYS)]:
            if not aspect and start.isdecimal() and end.isdecimal():
                aspect = PARAGRAPH.join(own[:texts])[int(start) : int(end)]
            yield number, [*own, aspect, start, end, label]


def _lists_some(cell: str) -> bool:
    try:
        return cell.startswith("[") and any(_aspects(_parsed(cell)))
    except ValueError:
        return False


def _parsed(cell: str) -> Any:
    """JSON, or a list as Python prints it."""
    try:
        try:
            return json.loads(cell)
        except ValueError:
            return ast.literal_eval(cell[:MAX_TEXT_CHARACTERS])
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError from error


def _aspects(items: Any) -> Iterator[list[str]]:
    """Each one's words, start, end and label, as cells."""
    if not isinstance(items, list):
        raise ValueError
    reviews = [each for each in items if isinstance(each, dict) and "result" in each]
    if reviews:  # Label Studio keeps every annotator's work; the latest counts
        results = [each["result"] for each in reviews if not each.get("was_cancelled")]
        match results[-1:]:
            case [[*marks]]:
                values = [each.get("value") for each in marks if isinstance(each, dict)]
                items = [each for each in values if isinstance(each, dict) and "start" in each]
            case _:
                items = []
    for item in items:
        match item:
            case [int(start), int(end), label]:
                fields = ["", start, end, label]
            case [str(aspect), label]:
                fields = [aspect, "", "", label]
            case dict():
                named = {plain_name(str(key)): value for key, value in item.items()}
                fields = [
                    next((named[k] for k in keys if k in named), "") for keys in _KEYS.values()
                ]
            case _:
                raise ValueError
        if isinstance(fields[3], list) and len(fields[3]) == 1:
            fields[3] = fields[3][0]
        cells = [*map(cell_text, fields)]
        if not (cells[0] or cells[1]):
            raise ValueError
        if cells[0].lower() not in _NO_ASPECT:
            yield cells
