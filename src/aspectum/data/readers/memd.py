"""MEMD-ABSA's JSON: a list of sentences, each with `raw_words` and `quadruples`."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from aspectum.data.readers.marked import Marked, marked_table, sentence_rows, token_words
from aspectum.data.table import ReadOptions, Row, Table, Unreadable
from aspectum.errors import AspectumError


class _Range(msgspec.Struct, rename={"first": "from", "last": "to"}):
    first: int
    last: int


class _Quad(msgspec.Struct):
    aspect: _Range
    opinion: _Range
    category: str
    sentiment: str


class _Entry(msgspec.Struct):
    raw_words: str
    quadruples: list[_Quad]


def recognises(head: list[str]) -> bool:
    start = "".join(head)[:20_000]
    return bool(re.match(r"\[\s*{", start)) and '"quadruples"' in start


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    try:
        entries = msgspec.json.decode("".join(lines), type=list[_Entry])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise AspectumError(
            f"{path} is not laid out as MEMD is, or is cut off: {error}."
        ) from error
    table = marked_table(path, "sentence")
    table.rows = _rows(table, entries)
    return table


def _rows(table: Table, entries: list[_Entry]) -> Iterator[Row]:
    for number, entry in enumerate(entries, 1):
        tokens, opinions = entry.raw_words.split(), []
        try:
            for quad in entry.quadruples:
                spans = [
                    token_words(tokens, at.first, at.last) for at in (quad.aspect, quad.opinion)
                ]
                opinions.append(Marked(spans[0], quad.sentiment, spans[1], quad.category))
        except ValueError as error:
            yield number, Unreadable(str(error))
        else:
            yield from sentence_rows(table, number, str(number), " ".join(tokens), opinions)
