"""Where a command's table goes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from aspectum.files import atomic_file


@contextmanager
def destination(path: Path | None) -> Iterator[BinaryIO]:
    """The file, which appears only once it is whole, or standard output."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.flush()
        return
    with atomic_file(path) as draft, draft.open("wb") as file:
        yield file
