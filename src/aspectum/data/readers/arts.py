"""The JSON of the Aspect Robustness Test Set (Xing et al. 2020), and BERT-PT's like it."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

import msgspec

from aspectum.data.spans import nearest_aspect
from aspectum.data.table import ReadOptions, Table, cell_text
from aspectum.errors import AspectumError

_ALIKE = 0.5


class _Entry(msgspec.Struct):
    sentence: str
    term: str
    polarity: str = ""
    start: int | None = msgspec.field(name="from", default=None)
    end: int | None = msgspec.field(name="to", default=None)


def recognises(head: list[str]) -> bool:
    return bool(
        re.match(r'{\s*"[^"]*"\s*:\s*{\s*"(sentence|term|polarity|id|from|to)"', "".join(head))
    )


def read(path: Path, lines: Iterator[str], options: ReadOptions) -> Table:
    try:
        entries = msgspec.json.decode("".join(lines), type=dict[str, _Entry], strict=False)
    except msgspec.DecodeError as error:
        raise AspectumError(
            f"{path} is not laid out as ARTS is, or is cut off: {error}."
        ) from error
    rows = (
        [key, each.sentence, _term(each), cell_text(each.start), cell_text(each.end), each.polarity]
        for key, each in entries.items()
    )
    header = ["id", "text", "aspect", "start", "end", "label"]
    return Table(path, header, enumerate(rows, 1), "example")


def _term(entry: _Entry) -> str:
    """A few variants respell their term. The offsets still say where it stands."""
    if entry.start is None or not entry.term.strip():
        return entry.term
    marked = entry.sentence[entry.start : entry.end]
    respelled = SequenceMatcher(None, marked, entry.term).ratio() > _ALIKE
    found = nearest_aspect(entry.sentence, entry.term, entry.start)
    return marked if respelled and not found else entry.term
