"""One reader per file format. A file's first bytes, not its extension, choose the reader."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from itertools import chain, islice
from pathlib import Path

from aspectum.data.frames import Frame
from aspectum.data.readers import (
    acos,
    arts,
    aste,
    atepc,
    comma_csv,
    delimited,
    folders,
    json_lines,
    lines,
    memd,
    parquet,
    semeval,
    snap,
    three_line,
    users,
    workbook,
)
from aspectum.data.readers.compressed import unpacked
from aspectum.data.table import (
    ReadOptions,
    Row,
    Table,
    Unreadable,
    columns_named,
    decodable,
    missing_column,
    plain_name,
)
from aspectum.errors import AspectumError, undecodable
from aspectum.limits import MAX_TEXT_CHARACTERS

_FORMATS = (semeval, arts, memd, json_lines, comma_csv, aste, acos, three_line, atepc, snap, users)
_BINARY_FORMATS = (parquet, workbook)
_HEAD_LINES = 50
# A longer line comes in pieces, so that an endless one is refused without being read whole.
_LINE_PIECE = 200 * MAX_TEXT_CHARACTERS


@contextmanager
def open_table(
    path: Path | Frame, options: ReadOptions, *, lenient: bool = False
) -> Iterator[Table]:
    """Open a file of any known format. Its rows stream until the block ends.

    Of a corpus with several splits, this is the test split. An `Unreadable` row is an error
    unless `lenient`, which also makes one of each row that does not decode.
    """
    if isinstance(path, Frame):
        yield _checked(path.table(), options, lenient=lenient)
        return
    path = folders.corpus_splits(path, options.codec).get("test", path)
    if path.is_dir():
        yield _checked(folders.read(path, options.codec), options, lenient=lenient)
        return
    errors = "surrogateescape" if lenient else "strict"
    with unpacked(path) as raw:
        for form in _BINARY_FORMATS:
            if raw.peek(4).startswith(form.SIGNATURES):
                yield _checked(form.read(path, options), options, lenient=lenient)
                return
        try:
            file = TextIOWrapper(raw, options.codec, errors, newline="")
            source = iter(partial(file.readline, _LINE_PIECE), "")
            head = _head(source)
            filled = [line.strip() for line in head if not line.isspace()]
            if not filled:
                raise AspectumError(f"{path} is empty.")
            if "\0" in filled[0]:  # as UTF-16 has, or a file that is no text at all
                raise undecodable(path, options.codec)
            table = _reader(path, filled, options)(path, chain(head, source), options)
            yield _checked(table, options, lenient=lenient)
        except UnicodeError as error:
            raise undecodable(path, options.codec) from error


def _head(source: Iterator[str]) -> list[str]:
    head = []
    for line in islice(source, _HEAD_LINES):
        head.append(line)
        if len(line) == _LINE_PIECE:
            break
    return head


def _checked(table: Table, options: ReadOptions, *, lenient: bool) -> Table:
    def refusing(rows: Iterator[Row]) -> Iterator[Row]:
        for row in rows:
            if type(row[1]) is Unreadable:
                raise AspectumError(f"{table.place(row[0])}: {row[1].reason}.")
            yield row

    for role in options.columns:
        for name in filter(None, options.named(role)):
            if not columns_named(table.header, name):
                raise missing_column(table.path, table.header, role, name)
    rows = _below_headers(table.header, table.rows)
    table.rows = decodable(rows, options) if lenient else refusing(rows)
    return table


def _below_headers(header: list[str], rows: Iterator[Row]) -> Iterator[Row]:
    """Survey tools put two more rows under the header: the questions, and their ids."""
    first = list(islice(rows, 2))
    questions, ids = [*(cells for _, cells in first), [], []][:2]
    if ids and ids[0].startswith('{"ImportId"'):
        first = []
    elif any(
        " " in cell and " " not in name and plain_name(cell) == plain_name(name) != ""
        for name, cell in zip(header, questions, strict=False)
    ):  # "Recorded Date" under RecordedDate
        first = first[1:]
    yield from chain(first, rows)


def _reader(
    path: Path, head: list[str], options: ReadOptions
) -> Callable[[Path, Iterator[str], ReadOptions], Table]:
    for form in _FORMATS:
        if form.recognises(head):
            return form.read
    if not delimited.has_header(head, options):
        if lines.recognises(head):
            return lines.read
        if ".txt" in map(str.lower, path.suffixes[-2:]):  # or a header is likelier missing
            return lines.read_unlabelled
    return delimited.read
