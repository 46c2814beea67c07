"""A text, `####`, and a Python list of its opinions, as tuples or lists.

ASTE and DMASTE: `([aspect's tokens], [opinion's tokens], 'POS')`, with `[-1]` for an implicit one.
ASQP and OATS: `[aspect, category, polarity, opinion]` as strings, with `NULL`.
M-ABSA has the first three of those.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from aspectum.data.readers.marked import (
    IMPLICIT,
    Marked,
    Words,
    marked_table,
    sentence_rows,
    token_words,
)
from aspectum.data.spans import find_aspect
from aspectum.data.table import ReadOptions, Row, Table, Unreadable
from aspectum.limits import MAX_TEXT_CHARACTERS

_LINE = re.compile(r"(.*)####\s*(\[.*\])\s*(?:####.*)?", re.DOTALL)  # DMASTE adds the domain
_NULL = re.compile(r"(?:\w_)?NULL")


def recognises(head: list[str]) -> bool:
    return bool(re.search(r"####\s*\[\s*([(\[]|\])", head[0]))


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    table = marked_table(path, "line")
    table.rows = _rows(table, lines)
    return table


def _rows(table: Table, lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            match = _LINE.fullmatch(line.strip()[: 2 * MAX_TEXT_CHARACTERS])
            if not (match and (tokens := match[1].split())):
                raise ValueError
            opinions = [_opinion(tokens, each) for each in ast.literal_eval(match[2])]
        except (
            ValueError,
            SyntaxError,
            TypeError,
            MemoryError,
            RecursionError,
            msgspec.ValidationError,
        ):
            yield (
                number,
                Unreadable("expected a text, ####, and triplets that count its tokens, or quads"),
            )
        else:
            text = " ".join(tokens)
            # Without offsets, the examples of an aspect need words that the text has.
            usable = (o for o in opinions if table.by_opinion or _is_there(o.aspect, text, table))
            yield from sentence_rows(table, number, str(number), text, usable)


def _opinion(tokens: list[str], given: Any) -> Marked:
    if len(given) == 4 or (len(given) == 3 and isinstance(given[0], str)):
        aspect, category, label, opinion = [*msgspec.convert(given, list[str]), "NULL"][:4]
        named = [
            IMPLICIT if _NULL.fullmatch(each) else (each, "", "") for each in (aspect, opinion)
        ]
        return Marked(named[0], label, named[1], category)
    triplet = msgspec.convert(given, tuple[list[int], list[int], str])
    spans = [
        token_words(tokens, min(at, default=-1), max(at, default=-1) + 1) for at in triplet[:2]
    ]
    return Marked(spans[0], triplet[2], spans[1])


def _is_there(aspect: Words, text: str, table: Table) -> bool:
    there = aspect == IMPLICIT or bool(aspect[1] or find_aspect(text, aspect[0]))
    table.counts["aspects that are not in their text left out"] += not there
    return there
