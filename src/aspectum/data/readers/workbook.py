"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any

from aspectum.data import hints
from aspectum.data.readers.delimited import HEADER_WITHIN, known_roles
from aspectum.data.table import (
    ReadOptions,
    Row,
    Table,
    cell_text,
    matching_columns,
)
from aspectum.errors import AspectumError
from aspectum.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')


def read(path: Path, options: ReadOptions) -> Table:
    """The sheet that has a text column."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(path)
        with path.open("rb") as file:  # so that its content, not its name, says what it is
            book = CalamineWorkbook.from_filelike(file)
        if options.sheet not in (None, *book.sheet_names):
            raise AspectumError(f"{path} has no sheet '{options.sheet}', only {book.sheet_names}.")
        names = book.sheet_names if options.sheet is None else [options.sheet]
        sheets = [(name, book.get_sheet_by_name(name, load_merged_cells=False)) for name in names]
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        ValueError,
        RuntimeError,
    ) as error:
        raise AspectumError(f"{path} is not a workbook that can be read: {error}.") from error
    tables = {name: _table(path, sheet, options) for name, sheet in sheets if sheet.height}
    if not tables:
        raise AspectumError(f"{path} is empty.")
    usable = [name for name in tables if matching_columns(tables[name].header, "text", options)]
    usable = usable or [name for name in tables if hints.TEXT.columns(tables[name].header)]
    if len(usable) > 1:
        raise AspectumError(
            f"{path} has texts in the sheets {', '.join(map(repr, usable))}. "
            "Choose one with --sheet NAME, or data.sheet=NAME in training."
        )
    return tables[(usable or [*tables])[0]]


def _check_size(path: Path) -> None:
    """A sheet is held whole, with every empty cell up to its last one."""
    size, cells = path.stat().st_size, 0
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            for name in filter(lambda name: name.startswith("xl/worksheets/"), archive.namelist()):
                with archive.open(name) as sheet:
                    if corner := _LAST_CELL.search(sheet.read(4096)):
                        columns = reduce(
                            lambda total, letter: 26 * total + letter - 64, corner[1], 0
                        )
                        cells += columns * int(corner[2])
    if size > MAX_WORKBOOK_BYTES or cells > MAX_WORKBOOK_CELLS:
        raise AspectumError(
            f"{path} unpacks to more than {MAX_WORKBOOK_BYTES >> 30} GB or spans more than "
            f"{MAX_WORKBOOK_CELLS:,} cells. Delete any stray cell, or save the sheet as CSV."
        )


def _table(path: Path, sheet: Any, options: ReadOptions) -> Table:
    def all_rows() -> Iterator[Row]:
        return enumerate(([cell_text(cell) for cell in row] for row in sheet.iter_rows()), 1)

    def fitness(row: Row) -> tuple[bool, int, int, int]:
        has_text = bool(matching_columns(row[1], "text", options))
        return has_text, known_roles(row[1], options), sum(map(bool, row[1])), -row[0]

    filled = (row for row in all_rows() if "".join(row[1]).strip())
    above, header = max(islice(filled, HEADER_WITHIN), key=fitness, default=(0, []))
    blank: list[int] = []

    def rows() -> Iterator[Row]:
        for number, cells in islice(all_rows(), above, None):
            if "".join(cells).strip():
                yield number, cells
            else:
                blank.append(number)

    return Table(path, [name.strip() for name in header], rows(), blank_rows=blank)
