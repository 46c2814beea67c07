"""SNAP's Amazon reviews: a block of `key: value` lines for each."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from aspectum.data.table import ReadOptions, Row, Table, Unreadable

_FIELD = re.compile(r"\s*((?:product|review)/\w+):[ \t]?(.*)", re.IGNORECASE | re.DOTALL)


def recognises(head: list[str]) -> bool:
    return sum(bool(_FIELD.match(line)) for line in head) > len(head) / 2


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    blocks = _blocks(lines)
    first = next(blocks)
    header = list(first[1])
    return Table(path, header, _rows(header, chain([first], blocks)), "line")


def _rows(header: list[str], blocks: Iterator[tuple[int, dict[str, str]]]) -> Iterator[Row]:
    for number, fields in blocks:
        if extra := fields.keys() - {*header}:
            yield number, Unreadable(f"the first review has no {min(extra)}")
        else:
            yield number, [fields.get(key, "") for key in header]


def _blocks(lines: Iterator[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """A key that comes again starts the next review, so blank lines do not matter."""
    fields: dict[str, str] = {}
    start, key = 0, ""
    for number, line in enumerate(lines, 1):
        if match := _FIELD.match(line):
            if (key := match[1]) in fields:
                yield start, fields
                fields = {}
            start = start if fields else number
            fields[key] = match[2].strip()
        elif key and not line.isspace():  # a value with a line break in it
            fields[key] += f"\n{line.strip()}"
    yield start, fields
