"""PyABSA's `.atepc`: a token, its tag and a label in each line, and a sentence for each label."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from aspectum.data.labels import SIGNED_POLARITIES
from aspectum.data.readers.marked import Marked, marked_table, sentence_rows, token_words
from aspectum.data.table import ReadOptions, Row, Table, Unreadable

_LINE = re.compile(r"\s*(\S*)\s+(O|[BI]-ASP)\s+(\S+)\s*")


def recognises(head: list[str]) -> bool:
    return sum(bool(_LINE.fullmatch(line[:1000])) for line in head) > len(head) / 2


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    table = marked_table(path, "line")
    table.rows, table.label_names = _rows(table, lines), SIGNED_POLARITIES
    return table


def _rows(table: Table, lines: Iterator[str]) -> Iterator[Row]:
    for blank, block in groupby(enumerate(lines, 1), lambda each: each[1].isspace()):
        if blank:
            continue
        matches = [(number, _LINE.fullmatch(line[:1000])) for number, line in block]
        if bad := [number for number, match in matches if not match]:
            yield bad[0], Unreadable("expected a token, then O, B-ASP or I-ASP, then a label")
            continue
        fields = [match.groups() for _, match in matches if match and match[1]]
        tokens, terms = [token for token, _, _ in fields], []
        # The label of a token outside every aspect is how this file writes "none".
        unlabelled = {"-100", "-999", *(label for _, tag, label in fields if tag == "O")}
        for first, (_, tag, label) in enumerate(fields):
            if tag == "B-ASP":
                last = first + 1
                while last < len(fields) and fields[last][1] == "I-ASP":
                    last += 1
                terms.append(
                    Marked(token_words(tokens, first, last), "" if label in unlabelled else label)
                )
        # Aspects without a label have theirs in another copy of the sentence.
        labelled = [term for term in terms if term.label] or terms
        number = matches[0][0]
        yield from sentence_rows(table, number, str(number), " ".join(tokens), labelled)
