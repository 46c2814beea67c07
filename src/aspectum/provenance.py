"""Which code is running, so that results of other code are not taken for its own."""

import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

import xxhash

_PACKAGE = Path(__file__).parent
_WITHOUT_EFFECT = {"analysis", "cli", "pages", "reports", "social"}  # on what a model learns


@cache
def source_hash() -> str:
    """Of the package's source as this process first found it, committed or not."""
    content = xxhash.xxh3_64()
    for path in sorted(_PACKAGE.rglob("*.py")):
        if path.relative_to(_PACKAGE).parts[0] not in _WITHOUT_EFFECT:
            content.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return content.hexdigest()[:12]


@cache
def git_commit() -> str | None:
    """None unless the package runs from its own checkout."""
    if (_PACKAGE.parents[1] / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "-C", str(_PACKAGE), "rev-parse", "HEAD"]
            return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    return None
