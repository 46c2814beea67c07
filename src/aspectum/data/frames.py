"""A pandas or Polars data frame as a source of rows, like any file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aspectum.data.table import Table, cell_text
from aspectum.errors import AspectumError


@dataclass(frozen=True)
class Frame:
    name: str
    header: list[str]
    cells: list[list[str]]
    keeps_blanks: bool = False  # so that a count of the rows gives their positions

    def __str__(self) -> str:
        return self.name

    def table(self) -> Table:
        rows = (
            (number, [*row])
            for number, row in enumerate(self.cells)
            if self.keeps_blanks or "".join(row).strip()
        )
        return Table(Path(self.name), self.header, rows)


def is_frame(value: object) -> bool:
    return hasattr(value, "columns")


def read_frame(frame: Any, name: str, *, keeps_blanks: bool = False) -> Frame:
    if hasattr(frame, "iter_rows"):
        rows = frame.iter_rows()
    elif hasattr(frame, "itertuples"):  # pandas has several kinds of missing value
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    else:
        kind = type(frame).__name__
        raise AspectumError(f"{name} must be a path, or a pandas or Polars DataFrame, not {kind}.")
    header = [str(each) for each in frame.columns]
    cells = [[*map(cell_text, row)] for row in rows]
    return Frame(f"the {name} frame", header, cells, keeps_blanks)
