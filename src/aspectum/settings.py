"""Typed settings, checked once where they enter the program."""

import re
from typing import Annotated, Any

import msgspec

from aspectum.errors import AspectumError

Count = Annotated[int, msgspec.Meta(ge=1)]
Natural = Annotated[int, msgspec.Meta(ge=0)]
Positive = Annotated[float, msgspec.Meta(gt=0)]
NonNegative = Annotated[float, msgspec.Meta(ge=0)]
Rate = Annotated[float, msgspec.Meta(ge=0, lt=1)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Base of every group of settings: immutable, and an unknown key is an error."""


def parse_settings[T](values: Any, shape: type[T], owner: str) -> T:
    """Check `values` against `shape`; `owner` says in the error whose settings they are."""
    try:
        return msgspec.convert(values, shape)
    except msgspec.ValidationError as error:
        problem, _, where = str(error).replace("`", "").partition(" - at $.")
        if unknown := re.fullmatch("Object contains unknown field (.*)", problem):
            name = ".".join(filter(None, [where, unknown[1]]))
            raise AspectumError(f"{owner} has no setting '{name}'.") from error
        if where:
            choices = _choices(shape, where)
            problem = f"bad value for '{where}': {f'choose from {choices}' if choices else problem}"
        raise AspectumError(f"{owner}: {problem}.") from error


def flatten(values: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under the dotted names that set them on the command line."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        nested = isinstance(value, dict) and value
        flat |= flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def setting_text(value: Any) -> str:
    return (
        "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    )


def _choices(shape: type, where: str) -> str:
    """The values that the setting at the dotted path may take, if they can be listed."""
    node: Any = msgspec.inspect.type_info(shape)
    for name in where.split("."):
        node = next((f.type for f in getattr(node, "fields", ()) if f.name == name), None)
    return ", ".join(map(str, getattr(node, "values", ())))
