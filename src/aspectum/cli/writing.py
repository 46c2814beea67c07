"""Where a command's table goes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from aspectum.errors import AspectumError
from aspectum.files import atomic_file

_NOT_WRITTEN = (".parquet", ".xlsx", ".xls", ".ods", ".json", ".jsonl")


def separator_for(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if suffix in _NOT_WRITTEN:
        raise AspectumError(f"Tables are written as CSV or TSV; do not name one {path}.")
    return "\t" if suffix == ".tsv" else ","


@contextmanager
def destination(path: Path | None) -> Iterator[BinaryIO]:
    """The file, which appears only once it is whole, or standard output."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.flush()
        return
    with atomic_file(path) as draft, draft.open("wb") as file:
        yield file
