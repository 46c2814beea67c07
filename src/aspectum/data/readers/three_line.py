"""Three lines an example: the text with `$T$` for the aspect, the aspect, the label."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from aspectum.data.labels import SIGNED_POLARITIES
from aspectum.data.table import ReadOptions, Row, Table
from aspectum.errors import AspectumError

_MARK = "$T$"
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def recognises(head: list[str]) -> bool:
    return _MARK in head[0] or sum(_MARK in line for line in head[::3]) > len(head) / 6


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    header = ["text", "aspect", "start", "end", "label"]
    table = Table(path, header, iter(()), "line", SIGNED_POLARITIES)
    table.rows = _rows(table, lines)
    return table


def _rows(table: Table, lines: Iterator[str]) -> Iterator[Row]:
    numbered = enumerate(map(_plain, lines), 1)
    filled = ((number, line) for number, line in numbered if line)
    for number, marked in filled:
        aspect, label = next(filled, (0, ""))[1], next(filled, (0, ""))[1]
        if not label or _MARK in aspect + label:
            raise AspectumError(
                f"{table.place(number)}: expected three lines here: a text with {_MARK} in place "
                "of the aspect, the aspect, and the label."
            )
        if _MARK not in marked:
            table.counts[f"records without {_MARK} left out"] += 1
            continue
        parts = marked.split(_MARK)
        ends = list(accumulate(len(part) + len(aspect) for part in parts[:-1]))
        starts = " ".join(str(end - len(aspect)) for end in ends)
        yield number, [aspect.join(parts), aspect, starts, " ".join(map(str, ends)), label]


def _plain(line: str) -> str:
    if "B-" in line:
        for name, bracket in _BRACKETS.items():
            line = line.replace(name, bracket)
    return line.strip()
