"""The flags that say how to read a file, and how to open a model."""

from argparse import Namespace
from functools import partial
from typing import get_args

import aspectum
from aspectum.data.table import ReadOptions, Role
from aspectum.errors import AspectumError
from aspectum.models.base import Model
from aspectum.models.registry import registered
from aspectum.settings import parse_settings


def open_model(options: Namespace) -> Model:
    reopen = partial(aspectum.load, options.model, device=options.device, bfloat16=options.bfloat16)
    model = reopen()
    if not registered:  # another process would not know the classes that a script added
        model.reopen = reopen
    return model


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
        "rating_scale": getattr(options, "rating_scale", None),
    }
    return parse_settings(values, ReadOptions, "The command")


def _pairs(given: list[str], form: str) -> list[tuple[str, str]]:
    if bad := [pair for pair in given if "=" not in pair]:
        raise AspectumError(f"Expected {form}, not '{bad[0]}'.")
    return [pair.partition("=")[::2] for pair in given]
