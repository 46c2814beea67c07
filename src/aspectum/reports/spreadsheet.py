"""CSV that a spreadsheet shows as written: no cell is taken for a formula."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

_SLICE_ROWS = 50_000
_FORMULA = r"^[=+\-@\t\r]"
_NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
UNGUARDED = pl.col(pl.String).str.replace(f"^'({_FORMULA[1:]})", "$1")  # undoes `csv_bytes`


def csv_bytes(frame: pl.DataFrame, separator: str = ",") -> bytes:
    """The rows without a header. Text that would start a formula gets a leading apostrophe."""
    cell = pl.col(pl.String)
    risky = cell.str.contains(_FORMULA) & ~cell.str.contains(_NUMBER)
    safe = frame.with_columns(
        pl.when(risky).then(cell.str.replace("^", "'")).when(cell != "").then(cell).name.keep()
    )
    return safe.write_csv(include_header=False, separator=separator, float_precision=6).encode()


def text_frame(rows: Sequence[Sequence[str]]) -> pl.DataFrame:
    """Rows of equal length as columns named by position: a file's own names may repeat."""
    columns = enumerate(zip(*rows, strict=True))
    return pl.DataFrame([pl.Series(str(index), cells, pl.String) for index, cells in columns])


def csv_rows(rows: Iterable[Sequence[str]], separator: str = ",") -> bytes:
    return csv_bytes(text_frame(list(rows)), separator)


def write_csv(path: Path, frame: pl.DataFrame) -> None:
    with path.open("wb") as file:
        file.write(csv_rows([frame.columns]))
        file.writelines(map(csv_bytes, frame.iter_slices(_SLICE_ROWS)))
