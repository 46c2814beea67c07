"""From a table's rows to examples."""

import re
from collections import Counter

from aspectum.data.spans import find_aspect, nearest_aspect
from aspectum.data.table import ReadOptions, Table
from aspectum.errors import AspectumError
from aspectum.limits import MAX_TEXT_CHARACTERS
from aspectum.records import Example, Span

MOVED = "offsets moved to their aspect"
PARAGRAPH = "\n\n"


class RowError(Exception):
    """Why one row gives no example. The caller knows the file and the row."""


class EmptyTextError(RowError):
    """The row has no text."""


class NoAspectError(RowError):
    def __init__(self, text: str) -> None:
        super().__init__("the aspect is empty")
        self.text = text


class RowParser:
    """Reads the text and the aspect from each row of one table, and counts its repairs."""

    def __init__(self, table: Table, options: ReadOptions, *, aspects: bool) -> None:
        self.counts: Counter[str] = Counter()
        self.has_aspects = aspects
        self._width = len(table.header)
        self._text = table.required_column("text", options)
        self._texts = table.columns("text", options)
        self.text_names = table.chosen["text"]
        self._title = table.column("title", options)
        if aspects and self._title is not None:
            raise AspectumError("A title column is for whole reviews; it would move an aspect.")
        self._aspect = self._start = self._end = self._offsets = self._ordinal = None
        if aspects:
            self._aspect = table.required_column("aspect", options)
            self._offsets = table.column("offsets", options)
            self._ordinal = table.column("ordinal", options)
            self._start = table.column("start", options)
            self._end = table.column("end", options)
            if len(self._texts) > 1 and table.chosen.keys() & {"start", "end", "offsets"}:
                raise AspectumError("Offsets count in one text column; name only that one.")

    def parse(self, cells: list[str]) -> Example:
        """The row's example, without its label. `cells` is brought to the header's width."""
        if len(cells) != self._width:
            self._fit_width(cells)
        text = cells[self._text] if len(self._texts) == 1 else self.text(cells)
        if self._aspect is None:
            return locate(
                text if self._title is None else with_title(cells[self._title], text), None
            )
        if self._offsets is not None:
            start, _, end = cells[self._offsets].partition("--")
        else:
            start = "" if self._start is None else cells[self._start]
            end = "" if self._end is None else cells[self._end]
        aspect = cells[self._aspect]
        if not (start or end) or not (start + end).strip():
            ordinal = "" if self._ordinal is None else cells[self._ordinal].strip()
            return (
                _nth_occurrence(text, aspect.strip(), ordinal) if ordinal else locate(text, aspect)
            )

        if start.isdecimal() and end.isdecimal() and len(start + end) < 16:  # nearly every row
            first, last = int(start), int(end)
            fits = last <= len(text) <= MAX_TEXT_CHARACTERS
            if fits and aspect == text[first:last] and aspect.strip():
                return Example(text, ((first, last),))
        return Example(text, self._checked_spans(text, aspect.strip(), start, end))

    def text(self, cells: list[str]) -> str:
        """Several text columns are read as the paragraphs of one text."""
        return PARAGRAPH.join(cells[index] for index in self._texts if index < len(cells))

    def cell_of(self, cells: list[str], offset: int) -> tuple[str, int]:
        """The text column in which an offset of the whole text lies, and where that one starts."""
        shift = 0
        if self._title is not None:
            shift = len(with_title(cells[self._title], ""))
        for name, index in zip(self.text_names, self._texts, strict=True):  # noqa: B007
            if offset - shift < len(cells[index]):
                break
            shift += len(cells[index]) + len(PARAGRAPH)
        return name, shift

    def _fit_width(self, cells: list[str]) -> None:
        count, width = len(cells), self._width
        cells += [""] * (width - count)
        if "".join(cells[width:]).strip():
            cells[width - 1 :] = [",".join(cells[width - 1 :])]
            raise RowError(
                f"it has {count} cells but the header has {width}; "
                "put quotes round a cell that holds the separator"
            )
        del cells[width:]

    def _checked_spans(self, text: str, aspect: str, start: str, end: str) -> tuple[Span, ...]:
        _check(text, aspect)
        ends = _offsets(end)
        starts = _offsets(start) or [last - len(aspect) for last in ends]
        ends = ends or [first + len(aspect) for first in starts]
        if len(starts) != len(ends):
            raise RowError(f"the offsets {start!r} and {end!r} do not pair up")
        spans: list[Span] = []
        for first, last in sorted(zip(starts, ends, strict=True)):
            span: Span | None = (first, last)
            if first < 0 or last > len(text) or text[first:last].lower() != aspect.lower():
                span = nearest_aspect(text, aspect, first)
                self.counts[MOVED] += span is not None
            if span is None:
                raise _absent(aspect)
            if not spans or span[0] >= spans[-1][1]:
                spans.append(span)
        return tuple(spans)


def _nth_occurrence(text: str, aspect: str, ordinal: str) -> Example:
    """As SetFit counts: from 0, in the same letter case, and inside other words too."""
    _check(text, aspect)
    spans = [match.span() for match in re.finditer(re.escape(aspect), text)]
    spans, wanted = spans or list(find_aspect(text, aspect)), _offsets(ordinal)[0]
    if not 0 <= wanted < len(spans):
        raise RowError(f"the aspect {aspect[:80]!r} has no occurrence {wanted}, counting from 0")
    return Example(text, (spans[wanted],))


def with_title(title: str, text: str) -> str:
    return f"{title.strip()}. {text}" if title.strip() else text


def locate(text: str, aspect: str | None) -> Example:
    """The example for an aspect given without offsets, or for a whole review."""
    if aspect is None:
        _check(text, None)
        return Example(text)
    aspect = aspect.strip()
    if aspect and len(text) <= MAX_TEXT_CHARACTERS and (spans := find_aspect(text, aspect)):
        return Example(text, spans)
    _check(text, aspect)
    raise _absent(aspect)


def _check(text: str, aspect: str | None) -> None:
    if not text or text.isspace():
        raise EmptyTextError("the text is empty")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise RowError(f"the text is longer than {MAX_TEXT_CHARACTERS:,} characters")
    if aspect == "":
        raise NoAspectError(text)


def _absent(aspect: str) -> RowError:
    return RowError(f"the aspect {aspect[:80]!r} is not in the text as whole words")


def _offsets(cell: str) -> list[int]:
    """Several numbers in one cell mark several occurrences. Spreadsheets write 8 as 8.0."""
    try:
        numbers = [float(part.replace(",", ".")) for part in cell.split()]
        if all(number.is_integer() for number in numbers):
            return [int(number) for number in numbers]
    except ValueError:
        pass
    raise RowError(f"the offset {cell[:40]!r} is not a whole number")
