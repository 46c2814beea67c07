"""The error that users see."""


class AspectumError(Exception):
    """A fault in the input or the settings. Its message gives the cause and the fix."""


def describe(error: AspectumError | OSError) -> str:
    """One line for a fault that is not a bug in Aspectum."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def undecodable(name: object, encoding: str) -> AspectumError:
    return AspectumError(
        f"{name} is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, or name its "
        "encoding: --encoding cp1252, or data.encoding=cp1252 in training."
    )
