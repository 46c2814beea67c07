"""Which code is running, so that results of other code are not taken for its own."""

import inspect
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

_PACKAGE = Path(__file__).parent
_KNOWN_BY_VERSION = ("aspectum", "builtins", "abc", "functools", "torch", "pytorch_lightning")
_WITHOUT_EFFECT = {"analysis", "cli", "pages", "reports", "social"}  # on what a model learns


@cache
def source_hash(*parts: str) -> str:
    """Of the source as this process first found it, committed or not; or only of some parts."""
    content = xxhash.xxh3_64()
    for name in sorted(path.relative_to(_PACKAGE).parts for path in _PACKAGE.rglob("*.py")):
        if name[0] in parts if parts else name[0] not in _WITHOUT_EFFECT:
            content.update(_PACKAGE.joinpath(*name).read_bytes().replace(b"\r\n", b"\n"))
    return content.hexdigest()[:12]


@cache
def git_commit() -> str | None:
    """None unless the package runs from its own checkout."""
    if (_PACKAGE.parents[1] / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "-C", str(_PACKAGE), "rev-parse", "HEAD"]
            return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    return None


def code_hash(definition: Any) -> str:
    """Of a user's class with its bases, or function: by their files, or else by their bytecode."""
    content = xxhash.xxh3_64()
    for each in getattr(definition, "__mro__", [definition]):
        if str(getattr(each, "__module__", "")).partition(".")[0] in _KNOWN_BY_VERSION:
            continue
        file = getattr(sys.modules.get(each.__module__), "__file__", None)
        if file and Path(file).is_file():
            content.update(_first_read(file))
        for function in filter(inspect.isfunction, [each, *vars(each).values()]):
            code = function.__code__
            constants = [c for c in code.co_consts if isinstance(c, int | float | str)]
            content.update(code.co_code + repr([code.co_names, constants]).encode())
    return content.hexdigest()[:12]


@cache
def _first_read(file: str) -> bytes:
    """A later edit changes nothing about what this process runs."""
    return Path(file).read_bytes()
