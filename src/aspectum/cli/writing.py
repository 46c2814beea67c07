"""Where a command's table goes."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from aspectum.errors import AspectumError
from aspectum.files import atomic_file, json_bytes

_NOT_WRITTEN = (".parquet", ".xlsx", ".xls", ".ods", ".json", ".jsonl")


def separator_for(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if suffix in _NOT_WRITTEN:
        raise AspectumError(f"Tables are written as CSV or TSV; do not name one {path}.")
    return "\t" if suffix == ".tsv" else ","


class _ToTerminal(io.BytesIO):
    """Drops the control characters of UTF-8 text, but for tabs and line ends."""

    def write(self, data: Any) -> int:
        return sys.stdout.buffer.write(
            re.sub(rb"[\0-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]", b" ", data)
        )


@contextmanager
def destination(path: Path | None) -> Iterator[BinaryIO]:
    """The file, which appears only once it is whole, or standard output."""
    if path is None:
        yield _ToTerminal() if sys.stdout.isatty() else sys.stdout.buffer
        sys.stdout.flush()
        return
    with atomic_file(path) as draft, draft.open("wb") as file:
        yield file


def write_scores(path: Path, scores: object) -> None:
    with destination(path) as file:
        file.write(json_bytes(scores))
