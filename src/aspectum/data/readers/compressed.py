"""A file's bytes, unpacked as they are read if it is compressed."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any

from aspectum.errors import AspectumError

_OPENERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_OF_A_WORKBOOK = {"[Content_Types].xml", "mimetype"}
_DAMAGE = (
    EOFError,
    zlib.error,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
)


@contextmanager
def unpacked(path: Path) -> Iterator[BufferedReader]:
    with ExitStack() as stack:
        file: Any = stack.enter_context(path.open("rb"))
        start = file.peek(8)
        try:
            if opener := next((o for sign, o in _OPENERS.items() if start.startswith(sign)), None):
                file = stack.enter_context(opener(file))
            elif start.startswith(b"PK") and path.is_file() and zipfile.is_zipfile(path):
                file = _only_member(path, stack) or file
            yield file
        except _DAMAGE as error:
            raise AspectumError(f"{path} is damaged or cut off: {error}.") from error


def _only_member(path: Path, stack: ExitStack) -> Any:
    archive = stack.enter_context(zipfile.ZipFile(path))
    if _OF_A_WORKBOOK & {*archive.namelist()}:
        return None
    names = [
        n for n in archive.namelist() if not n.endswith("/") and n.rpartition("/")[2][0] != "."
    ]
    if len(names) != 1:
        listed = ", ".join(map(repr, names[:10])) or "no file"
        raise AspectumError(f"{path} holds {listed}. Unpack it, and give one file.")
    try:
        return stack.enter_context(archive.open(names[0]))
    except RuntimeError as error:  # a password, or a rare method
        raise AspectumError(f"{path} cannot be unpacked: {error}.") from error
