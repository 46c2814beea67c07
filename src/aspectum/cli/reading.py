"""The flags that say how to read a file."""

from argparse import Namespace
from typing import get_args

from aspectum.data.table import ReadOptions, Role
from aspectum.errors import AspectumError
from aspectum.settings import parse_settings


def read_options(options: Namespace, ratings: str = "binary") -> ReadOptions:
    columns: dict[str, list[str]] = {}
    for role, name in _pairs(options.column, "--column ROLE=NAME"):
        columns.setdefault(role, []).append(name)
    if unknown := columns.keys() - {*get_args(Role)}:
        roles = ", ".join(get_args(Role))
        raise AspectumError(f"'{min(unknown)}' is not a column's role. Choose from {roles}.")
    labels = dict(_pairs(getattr(options, "label", []), "--label OLD=NEW"))
    values = {
        "encoding": options.encoding,
        "sheet": options.sheet,
        "columns": columns,
        "labels": labels,
        "ratings": ratings,
    }
    return parse_settings(values, ReadOptions, "The command")


def _pairs(given: list[str], form: str) -> list[tuple[str, str]]:
    if bad := [pair for pair in given if "=" not in pair]:
        raise AspectumError(f"Expected {form}, not '{bad[0]}'.")
    return [pair.partition("=")[::2] for pair in given]
