"""A friendship network with reviews: a block of `key: value` lines for each user."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from aspectum.data.table import ReadOptions, Row, Table, Unreadable

KEYS = ["user", "friends", "summary", "review", "cluster", "score", "purchase"]
_FIELD = re.compile(rf"\s*({'|'.join(KEYS)}) ?:(.*)", re.IGNORECASE | re.DOTALL)


def recognises(head: list[str]) -> bool:
    keys = {match[1].lower() for match in map(_FIELD.match, head) if match}
    return {"user", "friends"} <= keys


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    return Table(path, list(KEYS), _rows(lines), "line")


def _rows(lines: Iterator[str]) -> Iterator[Row]:
    """`*` stands for nothing. A line without a key continues a review, or is a title."""
    fields: dict[str, str] = {}
    start, key, spaced = 0, "", False
    for number, line in enumerate(chain(lines, ["user:"]), 1):
        match = _FIELD.match(line)
        if match and match[1].lower() == "user":
            if fields:
                yield start, [_value(fields.get(each, "")) for each in KEYS]
            fields, start = {}, number
        if match and start and match[1].lower() not in fields:
            fields[key := match[1].lower()] = match[2].strip()
        elif match and (not start or spaced):
            yield number, Unreadable(f"'{match[1]}:' has no 'user:' line of its own above it")
        elif key in ("summary", "review") and line.strip():
            fields[key] += f"\n{line.strip()}"
        elif key and line.strip() and (match or ":" not in line):
            yield number, Unreadable(f"expected a new one of {', '.join(KEYS)}, and a colon")
        spaced = not line.strip()


def _value(cell: str) -> str:
    return "" if cell == "*" else cell
