"""ASTE triplets: `text####[([aspect's tokens], [opinion's tokens], 'POS'), ...]`."""

import re
from collections.abc import Iterator
from pathlib import Path

from aspectum.data.readers.marked import marked_table, sentence_rows, token_term
from aspectum.data.table import ReadOptions, Row, Table, Unreadable

_TRIPLET = re.compile(r"""\(\s*\[(\d[\d, ]{0,200})\],\s*\[[\d, ]*\],\s*['"](\w+)['"]\s*\)""")


def recognises(head: list[str]) -> bool:
    return bool(re.search(r"####\[(\(\[|\])", head[0]))


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    table = marked_table(path, "line")
    table.rows = _rows(table, lines)
    return table


def _rows(table: Table, lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        text, _, triplets = line.rpartition("####")
        tokens = text.split()
        found = [
            ([int(each) for each in places.replace(",", " ").split()], label)
            for places, label in _TRIPLET.findall(triplets)
        ]
        whole = re.fullmatch(r"\s*\[[\s,]*\]\s*", _TRIPLET.sub("", triplets))
        if not (tokens and whole) or any(max(places) >= len(tokens) for places, _ in found):
            yield number, Unreadable("expected a text, ####, and triplets that count its tokens")
        else:
            terms = (token_term(tokens, min(at), max(at) + 1, label) for at, label in found)
            yield from sentence_rows(table, number, str(number), " ".join(tokens), terms)
