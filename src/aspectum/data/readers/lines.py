"""One review a line, without a header: after `+1` or `-1`, or alone."""

import re
from collections.abc import Iterator
from pathlib import Path

from aspectum.data.labels import SIGNED_POLARITIES
from aspectum.data.readers.delimited import unquoted
from aspectum.data.table import ReadOptions, Row, Table, Unreadable

_SIGNED = re.compile(r'\s*"?([+-]?1)"?(?: *[\t,;]| )(.*)', re.DOTALL)


def recognises(head: list[str]) -> bool:
    signed = [line for line in head if _SIGNED.match(line)]
    # "1 star, never again" is a review. A sign, a separator or a long run of ones shows a label.
    certain = len(signed) == len(head) >= 10 or any(not re.match("1 +[^\t,;]", s) for s in signed)
    return certain and len(signed) > len(head) / 2


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    return Table(path, ["label", "text"], _signed_rows(lines), "line", SIGNED_POLARITIES)


def read_unlabelled(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    rows = ((number, [line.strip()]) for number, line in enumerate(lines, 1) if not line.isspace())
    return Table(path, ["text"], rows, "line")


def _signed_rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if match := _SIGNED.match(f"{line.rstrip()}\t"):
            yield number, [match[1], unquoted(match[2].strip())]
        elif not line.isspace():
            yield number, Unreadable("expected +1 or -1, and then the review")
