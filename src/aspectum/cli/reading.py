"""The flags that say how to read a file."""

from argparse import Namespace
from pathlib import Path
from typing import get_args

from aspectum.data.table import ReadOptions, Role
from aspectum.errors import AspectumError
from aspectum.settings import parse_settings


def read_options(options: Namespace, ratings: str = "binary") -> ReadOptions:
    columns = _pairs(options.column, "--column ROLE=NAME")
    if unknown := columns.keys() - {*get_args(Role)}:
        roles = ", ".join(get_args(Role))
        raise AspectumError(f"'{min(unknown)}' is not a column's role. Choose from {roles}.")
    labels = _pairs(getattr(options, "label", []), "--label OLD=NEW")
    values = {
        "encoding": options.encoding,
        "sheet": options.sheet,
        "columns": columns,
        "labels": labels,
        "ratings": ratings,
    }
    return parse_settings(values, ReadOptions, "The command")


def refuse_to_replace(source: Path, *outputs: Path | None) -> None:
    for output in outputs:
        if output and output.is_file() and output.samefile(source):
            raise AspectumError(f"{output} is the input; write to another file.")


def _pairs(given: list[str], form: str) -> dict[str, str]:
    if bad := [pair for pair in given if "=" not in pair]:
        raise AspectumError(f"Expected {form}, not '{bad[0]}'.")
    return dict(pair.split("=", 1) for pair in given)
