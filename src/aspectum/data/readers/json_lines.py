"""JSON Lines, or one JSON array: an object for each row."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from aspectum.data.table import ReadOptions, Row, Table, Unreadable, cell_text
from aspectum.errors import AspectumError

Record = tuple[int, dict[str, Any] | Unreadable]

_decode = msgspec.json.Decoder(dict[str, Any]).decode


def recognises(head: list[str]) -> bool:
    return bool(re.match(r'\[?\s*{\s*"', "".join(head)[:200]))


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    above: list[str] = []
    while not above or above[-1].isspace():
        above.append(next(lines))
    lines = chain(above, lines)
    if above[-1].lstrip().startswith("["):
        try:
            array = msgspec.json.decode("".join(lines), type=list[dict[str, Any]])
        except (msgspec.DecodeError, RecursionError) as error:
            raise AspectumError(f"{path} is not a list of JSON objects: {error}.") from error
        records: Iterable[Record] = list(enumerate(array, 1))
        header, unit = _keys(records), "object"
    elif path.is_file():  # a key may first occur in the last line, so the file is read twice
        with path.open(encoding=options.codec, errors="replace", newline="") as again:
            header, unit, records = _keys(_records(again)), "line", _records(lines)
    else:
        records = list(_records(lines))
        header, unit = _keys(records), "line"
    if not header:
        raise AspectumError(f"{path}: JSON Lines has one whole object in each line.")
    return Table(path, header, _rows(records, header), unit)


def _records(lines: Iterator[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            try:
                yield number, _decode(line)
            except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
                yield number, Unreadable(f"it is not one JSON object ({error})")


def _keys(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(record for _, record in records)))


def _rows(records: Iterable[Record], header: list[str]) -> Iterator[Row]:
    for number, record in records:
        if isinstance(record, Unreadable):
            yield number, record
        else:
            yield number, [cell_text(record.get(key)) for key in header]
