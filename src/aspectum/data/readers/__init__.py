"""One reader per file format. A file's first lines, not its extension, choose the reader."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from aspectum.data.readers import (
    arts,
    comma_csv,
    delimited,
    folders,
    lines,
    semeval,
    snap,
    three_line,
)
from aspectum.data.table import ReadOptions, Table, undecodable
from aspectum.errors import AspectumError

_FORMATS = (semeval, arts, comma_csv, three_line, snap)
_HEAD_LINES = 50


@contextmanager
def open_table(path: Path, options: ReadOptions) -> Iterator[Table]:
    """Open a file of any known format. Its rows stream until the block ends.

    Of a corpus with several splits, this is the test split.
    """
    path = folders.corpus_splits(path, options.codec).get("test", path)
    if path.is_dir():
        yield folders.read(path, options.codec)
        return
    with path.open(encoding=options.codec, newline="") as file:
        try:
            head = list(islice(file, _HEAD_LINES))
            filled = [line.strip() for line in head if not line.isspace()]
            if not filled:
                raise AspectumError(f"{path} is empty.")
            yield _reader(path, filled, options)(path, chain(head, file), options)
        except UnicodeError as error:
            raise undecodable(path, options.codec) from error


def _reader(
    path: Path, head: list[str], options: ReadOptions
) -> Callable[[Path, Iterator[str], ReadOptions], Table]:
    for form in _FORMATS:
        if form.recognises(head):
            return form.read
    if not delimited.has_header(head, options):
        if lines.recognises(head):
            return lines.read
        if path.suffix.lower() == ".txt":  # under any other name, a header is likelier missing
            return lines.read_unlabelled
    return delimited.read
