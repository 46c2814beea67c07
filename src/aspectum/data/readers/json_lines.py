"""JSON Lines, or one JSON list: an object for each row."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from io import StringIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from aspectum.data.hints import TEXT
from aspectum.data.readers.compressed import unpacked
from aspectum.data.table import ReadOptions, Row, Table, Unreadable, cell_text
from aspectum.errors import AspectumError
from aspectum.limits import MAX_JSON_CHARACTERS

_Object = tuple[int, dict[str, Any] | Unreadable]
_DEPTH, _MOST_NESTED = 5, 200  # of the nested fields that get a column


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
    for line in lines:
        above.append(line)
        if len(first := [each for each in above if not each.isspace()]) == 2:
            break
    lines = chain(above, lines)
    records: Iterable[_Object]
    if not _are_lines(first):
        records = list(enumerate(map(_flat, _listed(path, lines)), 1))
        header, unit = _keys(records), "object"
    elif path.is_file():  # a key may first occur in the last line, so the file is read twice
        with unpacked(path) as raw:
            again = TextIOWrapper(raw, options.codec, "replace", newline="")
            header, unit, records = _keys(_records(again)), "line", _records(lines)
    else:
        records = list(_records(lines))
        header, unit = _keys(records), "line"
    if not header:
        raise AspectumError(f"{path} has no JSON object with any field.")
    return Table(path, header, _rows(records, header), unit)


def _are_lines(first: list[str]) -> bool:
    """Whether two lines begin JSON Lines, be they sound or not, and not one long value."""
    opening = first[0].strip()
    if len(first) == 1 or opening.startswith("[") or opening.endswith(("[", "{")):
        return False
    return first[1].startswith("{") or isinstance(next(_records(first))[1], dict)


def _listed(path: Path, lines: Iterator[str]) -> list[dict[str, Any]]:
    """The objects of one JSON value: a list, an object with a list under some key, or one alone."""
    text = StringIO()
    for line in lines:
        if text.write(line) and text.tell() > MAX_JSON_CHARACTERS:
            raise AspectumError(
                f"{path} is one JSON value of more than {MAX_JSON_CHARACTERS:,} characters. "
                "Save it as JSON Lines, with one object in each line."
            )
    try:
        value = _decode(text.getvalue(), list[dict] | dict)
        if isinstance(value, list):
            return value
        flat = _flat(value)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise AspectumError(f"{path} is not a list of JSON objects: {error}.") from error
    lists = {
        key: own
        for key, own in flat.items()
        if isinstance(own, list) and own and all(isinstance(each, dict) for each in own)
    }
    if not lists or any(isinstance(flat[[*flat][i]], str) for i in TEXT.columns([*flat])):
        return [value]
    keys = [key for key, own in lists.items() if TEXT.columns([*_flat(own[0])])] or [*lists]
    if len(keys) > 1:
        raise AspectumError(f"{path} has lists under {', '.join(map(repr, keys))}; keep only one.")
    return lists[keys[0]]


def _flat(record: dict[str, Any], prefix: str = "", depth: int = _DEPTH) -> dict[str, Any]:
    """A nested field is named by its path, as in `review.text`."""
    if not prefix and dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for key, value in record.items():
        nested = isinstance(value, dict) and depth
        flat |= _flat(value, f"{prefix}{key}.", depth - 1) if nested else {prefix + key: value}
    return flat


def _records(lines: Iterable[str]) -> Iterator[_Object]:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            try:
                yield number, _flat(_decode(line, dict))
            except (ValueError, msgspec.DecodeError, RecursionError) as error:
                yield number, Unreadable(f"it is not one JSON object ({error})")


def _keys(records: Iterable[_Object]) -> list[str]:
    """Objects may be keyed by ids, so that there is no end to their nested fields."""
    keys = dict.fromkeys(chain.from_iterable(record for _, record in records))
    groups = Counter(key.partition(".")[0] for key in keys)
    return [key for key in keys if groups[key.partition(".")[0]] <= _MOST_NESTED]


def _rows(records: Iterable[_Object], header: list[str]) -> Iterator[Row]:
    for number, record in records:
        if isinstance(record, Unreadable):
            yield number, record
        else:
            yield number, [cell_text(record.get(key)) for key in header]
