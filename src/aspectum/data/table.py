"""What every reader returns: named columns and a stream of rows."""

import codecs
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Literal

from aspectum.errors import AspectumError
from aspectum.settings import Settings

Role = Literal[
    "text", "title", "aspect", "start", "end", "offsets", "ordinal", "label", "rating", "id"
]
Row = tuple[int, list[str]]  # its number in the file, and its cells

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
    "rating": ("rating", "score", "stars", "reviewscore"),
    "id": ("id", "exampleid"),
}


class Unreadable(list[str]):
    """Stands for a row that cannot be split into cells."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


class ReadOptions(Settings, frozen=True):
    encoding: str = "utf-8"
    sheet: str | None = None  # of a workbook
    columns: dict[Role, str | None] = {}  # noqa: RUF012 (msgspec copies it)
    labels: dict[str | int, str | int] | None = None  # the file's name for a label -> ours
    ratings: Literal["binary", "stars"] = "binary"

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

    def place(self, number: int) -> str:
        return f"{self.path}, {self.unit} {number}"

    def column(self, role: Role, options: ReadOptions) -> int | None:
        """The index of the column that plays this role."""
        found = matching_columns(self.header, role, options)
        if len(found) > 1:
            names = " and ".join(repr(self.header[index]) for index in found)
            raise AspectumError(f"{self.path}: {names} could each be the {role}. {_naming(role)}")
        if not found and options.columns.get(role):
            raise missing_column(self.path, self.header, role, options)
        return found[0] if found else None

    def required_column(self, role: Role, options: ReadOptions) -> int:
        index = self.column(role, options)
        if index is None:
            raise missing_column(self.path, self.header, role, options)
        return index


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
    if isinstance(value, float) and not value.is_integer():
        return "" if value != value else repr(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value).removesuffix(".0").removesuffix(" 00:00:00")


def plain_name(column: str) -> str:
    return "".join(filter(str.isalnum, column[:200].lower()))


def matching_columns(header: list[str], role: Role, options: ReadOptions) -> list[int]:
    chosen = options.columns.get(role)
    if chosen in header:
        return [index for index, name in enumerate(header) if name == chosen]
    names = (plain_name(chosen) or chosen,) if chosen else COLUMN_NAMES[role]
    plain = [plain_name(name) for name in header]
    wanted = names[:1] if names[0] in plain else names
    return [index for index, name in enumerate(plain) if name in wanted]


def missing_column(
    path: Path, header: list[str], role: Role, options: ReadOptions
) -> AspectumError:
    wanted = options.columns.get(role) or role
    found = ", ".join(repr(name[:40]) for name in header[:20])
    return AspectumError(f"{path} has no '{wanted}' column; its header is {found}. {_naming(role)}")


def _naming(role: Role) -> str:
    return f"Name the column with --column {role}=NAME, or data.columns.{role}=NAME in training."
