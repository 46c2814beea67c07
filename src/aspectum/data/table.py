"""What every reader returns: named columns and a stream of rows."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Literal

from aspectum.data import hints
from aspectum.errors import AspectumError
from aspectum.settings import Settings

Role = Literal[
    "text", "title", "aspect", "start", "end", "offsets", "ordinal", "label", "rating", "id",
    "opinion", "opinion_start", "opinion_end", "category",
]  # fmt: skip
Row = tuple[int, list[str]]  # its number in the file, and its cells

_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 1000, 2_000_000  # that show what a column holds
UNDECODED = re.compile("[\udc80-\udcff]")
_OFFSETS = re.compile(r"(?:-?\d+(?:[.,]\d+)?(?:\s+|$))+")
_BLOCK_STEP = 64  # rows between two looks at a block's size

# The first name of a role wins over the others.
COLUMN_NAMES: dict[Role, tuple[str, ...]] = {
    "text": ("text", "review", "sentence", "reviewtext"),
    "aspect": ("aspect", "term", "aspectterm", "span"),
    "start": ("start", "from"),
    "end": ("end", "to"),
    "offsets": ("termlocation",),
    "ordinal": ("ordinal",),
    "label": ("label", "polarity", "sentiment", "class"),
    "rating": ("rating", "score", "stars", "reviewscore", "overall"),
    "id": ("id", "exampleid"),
    "opinion": ("opinion", "opinionterm"),
    "opinion_start": ("opinionstart",),
    "opinion_end": ("opinionend",),
    "category": ("category", "aspectcategory"),
}


class Unreadable(list[str]):
    """Stands for a row that cannot be split into cells."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Unreadable, (self.reason,)


class ReadOptions(Settings, frozen=True):
    encoding: str = "utf-8"
    sheet: str | None = None  # of a workbook
    # "" says that no column plays the role. The text may be in several.
    columns: dict[Role, str | list[str] | None] = {}  # noqa: RUF012 (msgspec copies it)
    labels: dict[str | int, str | int] | None = None  # the file's name for a label -> ours
    ratings: Literal["binary", "stars"] = "binary"
    rating_scale: tuple[float, float] | None = None  # the lowest and highest; else by the values

    def __post_init__(self) -> None:
        if self.rating_scale and not 0 <= self.rating_scale[0] < self.rating_scale[1] < 1000:
            raise ValueError("a rating scale is its lowest rating, from 0, and then its highest")
        for role in self.columns.keys() - {"text"}:
            if len(names := self.named(role)) > 1:
                raise ValueError(f"{' and '.join(map(repr, names))} cannot both be the {role}")

    def named(self, role: Role) -> list[str]:
        """The columns that the user named for a role."""
        given = self.columns.get(role)
        return (
            [] if given is None else [given] if isinstance(given, str) else [*dict.fromkeys(given)]
        )

    @property
    def codec(self) -> str:
        try:
            name = codecs.lookup(self.encoding).name
        except LookupError as error:
            raise AspectumError(f"'{self.encoding}' is not the name of an encoding.") from error
        return "utf-8-sig" if name == "utf-8" else name  # which drops a byte-order mark


@dataclass
class Table:
    path: Path
    header: list[str]
    rows: Iterator[Row]
    unit: str = "row"  # what a row's number counts
    label_names: Mapping[str, str] = field(default_factory=dict)  # fixed by the format
    bare_texts: list[str] = field(default_factory=list)  # known to hold no aspect; fills as read
    blank_rows: list[int] = field(default_factory=list)  # that are skipped; fills as read
    counts: Counter[str] = field(default_factory=Counter)  # of what else gives no row; likewise
    chosen: dict[str, list[str]] = field(default_factory=dict)  # role -> names; fills as asked
    # A format that lists a sentence's opinions gives a row for each aspect. If this is set to
    # True before the first row is read, it gives one for each opinion, with all its parts.
    by_opinion: bool | None = None

    def place(self, number: int) -> str:
        return f"{self.path}, {self.unit} {number}"

    def sample(self, column: int) -> list[str]:
        """The column's first cells that are not empty. They are still to be read from `rows`."""
        cells = ("".join(cells[column : column + 1]).strip() for _, cells in self._first_rows)
        return [*filter(None, cells)]

    @cached_property
    def _first_rows(self) -> list[Row]:
        _, first = next(row_blocks(self.rows, _SAMPLE_ROWS, _SAMPLE_CHARACTERS), (0, []))
        self.rows = chain(first, self.rows)
        return first

    def column(self, role: Role, options: ReadOptions) -> int | None:
        """The index of the column that plays this role."""
        return next(iter(self.columns(role, options)), None)

    def columns(self, role: Role, options: ReadOptions) -> list[int]:
        found = matching_columns(self.header, role, options)
        if len(found) > max(len(options.named(role)), 1):
            raise self.ambiguous(role, found)
        if options.named(role):
            pass
        elif role == "text":
            found = self._text_columns(found)
        elif role == "rating":
            found = self._rating_columns(found)
        elif found and role in ("start", "end"):
            cells = self.sample(found[0])  # `from` and `to` may as well be airports
            found *= not cells or any(_OFFSETS.fullmatch(cell[:200]) for cell in cells)
        if found:
            self.chosen[role] = [self.header[index] for index in found]
        return found

    def _text_columns(self, usual: list[int]) -> list[int]:
        """One of a usual name; else all that are named as texts; else the only ones with prose."""
        named = [index for index in hints.TEXT.columns(self.header) if index not in usual]
        if usual and (not named or hints.holds_text(self.sample(usual[0]))):
            return usual
        prose = [i for i in range(len(self.header)) if hints.holds_prose(self.sample(i))]
        asked = [index for index in prose if hints.is_question(self.header[index])]
        if {*named} & {*prose}:
            return [index for index in prose if index in named + asked]
        worded = [index for index in named if hints.holds_text(self.sample(index))]
        if usual or (len(worded) == 1 and not asked):
            return usual or worded
        if not self._has_header():
            return []
        others = [index for index in prose if hints.TEXT.allows(self.header[index])]
        if not asked and len(others) > 1:
            raise self.ambiguous("text", others)
        return asked or others

    def _has_header(self) -> bool:
        """Where no name is familiar, the first row may as well be a review."""
        numeric = [
            hints.has_digits(name) and not name[:1].isalpha()
            for index, name in enumerate(self.header)
            if (cells := self.sample(index)) and all(map(hints.has_digits, cells))
        ]
        asks = any(name.endswith("?") for name in self.header)
        return not any(numeric) and (bool(numeric) or asks)

    def _rating_columns(self, usual: list[int]) -> list[int]:
        named = [index for index in hints.RATING.columns(self.header) if index not in usual]
        if usual and (not named or hints.holds_ratings(self.sample(usual[0]))):
            return usual
        found = [index for index in named if hints.holds_ratings(self.sample(index))]
        if len(found := hints.RATING.best(self.header, found)) > 1:
            raise self.ambiguous("rating", found)
        return found or usual

    def required_column(self, role: Role, options: ReadOptions) -> int:
        index = self.column(role, options)
        if index is None:
            raise missing_column(self.path, self.header, role, role)
        return index

    def ambiguous(self, role: Role, columns: list[int], fix: str = "") -> AspectumError:
        names = " and ".join(repr(self.header[index]) for index in columns)
        return AspectumError(
            f"{self.path}: {names} could each be the {role}. {fix or _naming(role)}"
        )

    def summary(self, *findings: str, unread: int = 0) -> str:
        """One line on how the file was understood."""
        roles = (f"{role} {' + '.join(map(repr, names))}" for role, names in self.chosen.items())
        columns = ", ".join(roles) if self.by_opinion is None else ""  # else its format fixes them
        parts = [columns, *findings, f"cells that could not be read: {unread:,}"]
        return f"Read {self.path}: {'; '.join(filter(None, parts))}."


def decodable(rows: Iterator[Row], options: ReadOptions) -> Iterator[Row]:
    """For rows that were decoded with `surrogateescape`."""
    reason = f"it is not {options.encoding} text; name the file's encoding with --encoding"
    for number, cells in rows:
        yield number, Unreadable(reason) if UNDECODED.search("".join(cells)) else cells


def row_blocks(rows: Iterator[Row], size: int, characters: int) -> Iterator[tuple[int, list[Row]]]:
    """Blocks of about this many rows or characters, each after the count of the rows before it."""
    before = 0
    while True:
        block: list[Row] = []
        room = characters
        while len(block) < size and room > 0 and (more := list(islice(rows, _BLOCK_STEP))):
            room -= sum(map(len, chain.from_iterable(map(itemgetter(1), more))))
            block += more
        if not block:
            return
        yield before, block
        before += len(block)


def cell_text(value: object) -> str:
    """A typed format's value as a CSV file would have it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):  # no text, such as a picture
        return value.hex()
    if isinstance(value, float) and not value.is_integer():
        return "" if value != value else repr(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value).removesuffix(".0").removesuffix(" 00:00:00")


def plain_name(column: str) -> str:
    return "".join(filter(str.isalnum, column[:200].lower()))


def matching_columns(header: list[str], role: Role, options: ReadOptions) -> list[int]:
    if named := options.named(role):
        return [index for name in named for index in columns_named(header, name)]
    names, plain = COLUMN_NAMES.get(role, ()), [plain_name(name) for name in header]
    wanted = names[:1] if {*names[:1]} <= {*plain} else names
    return [index for index, name in enumerate(plain) if name in wanted]


def columns_named(header: list[str], name: str) -> list[int]:
    """Exactly so, or else in any letter case and punctuation."""
    key = str if name in header else lambda each: plain_name(each) or each
    return [index for index, each in enumerate(header) if name and key(each) == key(name)]


def missing_column(path: Path, header: list[str], role: Role, wanted: str) -> AspectumError:
    found = ", ".join(repr(name[:300]) for name in header[:40])
    return AspectumError(f"{path} has no '{wanted}' column; its header is {found}. {_naming(role)}")


def missing_text(path: Path, header: list[str], options: ReadOptions) -> AspectumError:
    return missing_column(path, header, "text", (options.named("text") or ["text"])[0])


def _naming(role: Role) -> str:
    return f"Name the column with --column {role}=NAME, or data.columns.{role}=NAME in training."
