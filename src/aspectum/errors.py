"""The error that users see."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class AspectumError(Exception):
    """A fault in the input or the settings. Its message gives the cause and the fix."""


def printable(text: str) -> str:
    """Text from a file, unable to steer the terminal. Offsets into it stay valid."""
    return _CONTROL.sub(" ", text)


def describe(error: AspectumError | OSError) -> str:
    """One line for a fault that is not a bug in Aspectum."""
    if isinstance(error, OSError) and error.filename:
        return printable(f"{error.filename}: {error.strerror}")
    return printable(str(error))


def undecodable(name: object, encoding: str) -> AspectumError:
    return AspectumError(
        f"{name} is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, or name its "
        "encoding: --encoding cp1252, or data.encoding=cp1252 in training."
    )
