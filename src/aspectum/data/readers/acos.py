"""ACOS: a text, and after tabs its quads, as `1,2 CATEGORY 2 5,6`. Ranges leave out the end."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from aspectum.data.labels import POLARITIES
from aspectum.data.readers.marked import Marked, marked_table, sentence_rows, token_words
from aspectum.data.table import ReadOptions, Row, Table, Unreadable

_QUAD = re.compile(r"\s*(-?\d{1,6}),(-?\d{1,6}) (\S+) ([012]) (-?\d{1,6}),(-?\d{1,6})\s*")


def recognises(head: list[str]) -> bool:
    return any(_QUAD.fullmatch(line.rpartition("\t")[2]) for line in head[:5] if "\t" in line)


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    table = marked_table(path, "line")
    table.rows = _rows(table, lines)
    return table


def _rows(table: Table, lines: Iterator[str]) -> Iterator[Row]:
    numbered = enumerate(lines, 1)
    for number, line in dropwhile(lambda each: "\t" not in each[1].strip(), numbered):  # titles
        if line.isspace():
            continue
        text, *quads = line.strip().split("\t")
        try:
            opinions = [_opinion(text.split(), each) for each in quads if each.strip()]
        except ValueError as error:
            yield number, Unreadable(str(error))
        else:
            yield from sentence_rows(table, number, str(number), " ".join(text.split()), opinions)


def _opinion(tokens: list[str], quad: str) -> Marked:
    if not (match := _QUAD.fullmatch(quad)):
        raise ValueError(
            "expected a text, and after each tab a quad such as 1,2 FOOD#QUALITY 2 5,6"
        )
    aspect, opinion = (token_words(tokens, int(match[n]), int(match[n + 1])) for n in (1, 5))
    return Marked(aspect, POLARITIES[int(match[4])], opinion, match[3])
