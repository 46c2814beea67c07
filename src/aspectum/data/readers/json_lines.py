"""JSON Lines, or one JSON array: an object for each row."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from aspectum.data.table import ReadOptions, Row, Table, Unreadable, cell_text
from aspectum.errors import AspectumError

_Object = tuple[int, dict[str, Any] | Unreadable]


def _decode(text: str, shape: Any) -> Any:
    """The standard library reads the NaN that Python writes for a missing number."""
    value = json.loads(text)
    if "\\ud" in text.lower():
        msgspec.json.encode(value)  # refuses half of a surrogate pair, which is no character
    return msgspec.convert(value, shape)


def recognises(head: list[str]) -> bool:
    return bool(re.match(r'\[?\s*{\s*"', "".join(head)[:200]))


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    above: list[str] = []
    while not above or above[-1].isspace():
        above.append(next(lines))
    lines = chain(above, lines)
    if above[-1].lstrip().startswith("["):
        text = "".join(lines)
        try:
            array = _decode(text, list[dict])
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise AspectumError(f"{path} is not a list of JSON objects: {error}.") from error
        records: Iterable[_Object] = list(enumerate(array, 1))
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


def _records(lines: Iterator[str]) -> Iterator[_Object]:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            try:
                yield number, _decode(line, dict)
            except (ValueError, msgspec.DecodeError, RecursionError) as error:
                yield number, Unreadable(f"it is not one JSON object ({error})")


def _keys(records: Iterable[_Object]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(record for _, record in records)))


def _rows(records: Iterable[_Object], header: list[str]) -> Iterator[Row]:
    for number, record in records:
        if isinstance(record, Unreadable):
            yield number, record
        else:
            yield number, [cell_text(record.get(key)) for key in header]
