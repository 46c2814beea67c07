"""The plain table: a header, then rows split by commas, semicolons, tabs or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, product
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from aspectum.data import hints
from aspectum.data.table import (
    COLUMN_NAMES,
    ReadOptions,
    Row,
    Table,
    Unreadable,
    matching_columns,
    missing_text,
)
from aspectum.errors import AspectumError
from aspectum.limits import MAX_TEXT_CHARACTERS

_SEPARATORS = ",;\t|"
_NUMBER = re.compile(r"\s*[A-Za-z_]{0,3}\d[\d./:-]{0,30}\s*")  # or an id, or a date
_TELLING = [role for role in COLUMN_NAMES if role not in ("opinion", "category")]  # of a header
HEADER_WITHIN = 100  # lines

# Above the limit on a text, so that an overlong one is reported as its own row's fault.
csv.field_size_limit(max(csv.field_size_limit(), 100 * MAX_TEXT_CHARACTERS))


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    head = []
    for line in islice(lines, HEADER_WITHIN):
        head.append(line)
        if len(line) > 10 * MAX_TEXT_CHARACTERS:  # many such would fill the memory
            break
    above, separator, header = find_header(path, head, options)
    body = chain(head[above + 1 :], lines)
    spaced = f"{separator} " in head[above]  # typed by hand, as in `text, "a, b"`
    blank: list[int] = []
    rows = _rows(body, separator, spaced, above + 2, blank, len(header))
    return Table(path, header, rows, blank_rows=blank)


class _Header(NamedTuple):
    above: int  # lines
    separator: str
    names: list[str]
    known: int  # roles that the names fill


def has_header(head: list[str], options: ReadOptions) -> bool:
    """Whether the file is a table, as opposed to lines of text that happen to hold a name."""
    candidates = _candidates(head, options)
    on_top = any(each.known for each in candidates[: len(_SEPARATORS)])
    return (
        on_top
        or any(any(options.named(r)) for r in options.columns)
        or any(each.known > 1 for each in candidates)
    )


def find_header(path: Path, head: list[str], options: ReadOptions) -> tuple[int, str, list[str]]:
    """The line and separator that yield the most known column names, or else the table's top."""
    candidates = _candidates(head, options)
    if not candidates:
        raise AspectumError(f"{path} has no header in its first {HEADER_WITHIN} lines.")
    with_text = [each for each in candidates if matching_columns(each.names, "text", options)]
    best = max(with_text or candidates, key=lambda each: (each.known, -each.above, len(each.names)))
    if options.named("text") and not with_text:
        raise missing_text(path, best.names, options)
    top = _top_of_table(head, candidates)
    # A cell below a header of unfamiliar names may itself say "review".
    below = best.above > top.above and best.known < 2 and hints.TEXT.columns(top.names)
    return (best if (with_text and not below) or best.known > max(top.known, 1) else top)[:3]


def _top_of_table(head: list[str], candidates: list[_Header]) -> _Header:
    """By shape alone: the first well-filled line that is as wide as most rows are."""

    def usual_width(separator: str) -> tuple[int, int]:
        lines = (line[:MAX_TEXT_CHARACTERS] for line in head)
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    tops = (
        ((count, width), each)
        for separator in _SEPARATORS
        for count, width in [usual_width(separator)]
        for each in candidates
        if each.separator == separator
        and len(each.names) == width
        and sum(map(bool, each.names)) > width / 2
    )
    top = max(tops, key=itemgetter(0), default=(None, candidates[0]))[1]
    lone = candidates[0]  # the name of a single column, whose texts hold commas
    return lone if hints.TEXT.columns(lone.names) and not _hinted(top.names) else top


def _hinted(names: list[str]) -> bool:
    return any(hint.columns(names) for hint in (hints.TEXT, hints.RATING, hints.DATE))


def _candidates(head: list[str], options: ReadOptions) -> list[_Header]:
    found = []
    for (above, line), separator in product(enumerate(head), _SEPARATORS):
        if not line.isspace():
            cells = next(csv.reader([line[:MAX_TEXT_CHARACTERS]], delimiter=separator))
            names = [cell.strip() for cell in cells]
            found.append(_Header(above, separator, names, known_roles(names, options)))
    return found


def known_roles(names: list[str], options: ReadOptions) -> int:
    return sum(bool(matching_columns(names, role, options)) for role in _TELLING)


def unquoted(cell: str) -> str:
    """A cell without the quotes that a spreadsheet put round it; other quotes are text."""
    inner = cell[1:-1]
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if quoted else cell


class _StrayQuoteError(csv.Error):
    """A quotation mark in one row seems to be closed by one in a later row."""


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether lines that quotes join are each a row of the table.

    Commas are common in text, so there a column must also hold a number in every line.
    """
    rows = [line.rstrip("\r\n").split(separator) for line in lines if not line.isspace()]
    if width < 2 or len(rows) < 2 or any(len(row) != width for row in rows):
        return False
    columns = zip(*rows, strict=True)
    return separator == "\t" or any(all(map(_NUMBER.fullmatch, cells)) for cells in columns)


def _rows(
    lines: Iterator[str],
    separator: str,
    spaced: bool,
    number: int,
    blank: list[int],
    width: int,
) -> Iterator[Row]:
    """After a row whose quotes are wrong, reading goes on with its second line.

    Tab-separated files are often written without quoting, so there such a quote is text.
    """
    taken: list[str] = []
    again: list[str] = []

    def recorded() -> Iterator[str]:
        for line in chain((again.pop() for _ in range(len(again))), lines):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(
                recorded(), delimiter=separator, skipinitialspace=spaced, strict=True
            ):
                if len(taken) > 1 and _are_rows(taken, separator, width):
                    raise _StrayQuoteError
                # In a table of one column, "" is how an empty cell is told from an empty line.
                filled = cells and (cells[0].strip() or "".join(cells).strip())
                if filled or (width == 1 and '"' in taken[0]):
                    yield number, cells
                else:
                    blank.append(number)
                taken.clear()
                number += 1
        except csv.Error as error:
            again += taken[:0:-1]
            as_text = taken[0].rstrip("\r\n").split(separator)
            taken.clear()
            literal = separator == "\t" or isinstance(error, _StrayQuoteError)
            reason = (
                f"a quotation mark is not closed or not doubled ({error}). "
                'Put the cell in quotes and write each quote inside it as ""'
            )
            whole = literal and len(as_text) == width > 1
            yield number, [*map(unquoted, as_text)] if whole else Unreadable(reason)
            number += 1
        else:
            return
