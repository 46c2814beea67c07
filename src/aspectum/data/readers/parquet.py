"""Parquet, read a slice at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aspectum.data.table import ReadOptions, Row, Table, cell_text
from aspectum.errors import AspectumError

SIGNATURES = (b"PAR1",)
_SLICE = 65_536  # rows


def read(path: Path, options: ReadOptions) -> Table:
    import polars as pl  # slow to load, and it starts threads

    @contextmanager
    def checked() -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise AspectumError(
                f"{path} is damaged or cut off: {str(error).splitlines()[0]}"
            ) from error

    def rows() -> Iterator[Row]:
        number = 0
        with checked():
            while len(frame := source.slice(number, _SLICE).collect()):
                columns = [
                    each.fill_null("").to_list()
                    if each.dtype == pl.String
                    else map(cell_text, each.to_list())
                    for each in frame.iter_columns()
                ]
                yield from enumerate(map(list, zip(*columns, strict=True)), number + 1)
                number += len(frame)

    with checked():
        source = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        return Table(path, source.collect_schema().names(), rows())
