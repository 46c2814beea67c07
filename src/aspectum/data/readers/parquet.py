"""Parquet, read a slice at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from aspectum.data.table import (
    UNDECODED,
    ReadOptions,
    Role,
    Row,
    Table,
    cell_text,
    decodable,
    matching_columns,
)
from aspectum.errors import AspectumError

SIGNATURES = (b"PAR1",)
_SLICE = 65_536  # rows
_PROBED = 100  # rows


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

    def decoded(cell: bytes | None) -> str:
        return (cell or b"").decode(options.codec, "surrogateescape")

    def rows() -> Iterator[Row]:
        number = 0
        with checked():
            while len(frame := source.slice(number, _SLICE).collect()):
                columns = [
                    each.fill_null("").to_list()
                    if each.dtype == pl.String
                    else map(decoded if index in as_text else cell_text, each.to_list())
                    for index, each in enumerate(frame.iter_columns())
                ]
                yield from enumerate(map(list, zip(*columns, strict=True)), number + 1)
                number += len(frame)

    with checked():
        source = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        schema = source.collect_schema()
    # Some writers store text as bytes. A column that plays no role may be a picture.
    used = {i for role in get_args(Role) for i in matching_columns(schema.names(), role, options)}
    first = source.head(_PROBED).collect() if pl.Binary in schema.dtypes() else pl.DataFrame()
    as_text = {
        index
        for index, cells in enumerate(first.iter_columns())
        if cells.dtype == pl.Binary
        and (index in used or not any(map(UNDECODED.search, map(decoded, cells))))
    }
    return Table(path, schema.names(), decodable(rows(), options) if as_text else rows())
