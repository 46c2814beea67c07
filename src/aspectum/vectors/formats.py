"""Reading GloVe and word2vec files, as text or binary, compressed or not."""

import gzip
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from aspectum.errors import AspectumError
from aspectum.install_gensim import require_gensim
from aspectum.vectors.table import VectorChunk

_BLOCK_BYTES = 16 << 20
_WORD2VEC_HEADER = re.compile(rb"(\d+)[ \t]+(\d+)\s*")
_RAW_BYTE = re.compile(rb"[^ -~\s]")


def read_vectors(path: Path, member: str | None = None) -> Iterator[VectorChunk]:
    """The file's words and vectors, a block at a time. `member` is a file inside a zip."""
    if path.suffix == ".pt":
        from aspectum.text.torchtext_bridge import read_vector_cache

        yield read_vector_cache(path)
        return
    try:
        with ExitStack() as stack:
            file: Any = stack.enter_context(path.open("rb"))
            if file.peek(4).startswith(b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(file))
                file = stack.enter_context(archive.open(member or zip_members(path)[0]))
            elif file.peek(2).startswith(b"\x1f\x8b"):
                file = stack.enter_context(gzip.open(file))
            yield from _blocks(path, file)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, KeyError) as error:
        raise AspectumError(f"{path} is damaged or cut off: {error}.") from error


def zip_members(path: Path) -> list[str]:
    """The vector files in a zip, largest first; none if the file is no zip."""
    if path.suffix == ".pt" or not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        entries = sorted(archive.infolist(), key=lambda entry: -entry.file_size)
    extra = re.compile(r"(^|/)(readme|licen[cs]e|meta\.json|\.|__macosx)|/$", re.IGNORECASE)
    if names := [entry.filename for entry in entries if not extra.search(entry.filename)]:
        return names
    raise AspectumError(f"{path} holds no vector file.")


def _blocks(path: Path, file: IO[bytes]) -> Iterator[VectorChunk]:
    first = file.readline(_BLOCK_BYTES).removeprefix(b"\xef\xbb\xbf")
    line_number, promised = 1, None
    if header := _WORD2VEC_HEADER.fullmatch(first):
        promised, dim = int(header[1]), int(header[2])
        line_number, first = 2, file.readline(_BLOCK_BYTES)
        textual = _count_numbers(first) >= dim
        first += file.read(min(4 * dim, _BLOCK_BYTES)) + file.readline(_BLOCK_BYTES)
        if not textual and _RAW_BYTE.search(first.partition(b" ")[2][: 4 * dim]):
            yield _read_binary(path, header[0] + first, file)
            return
    else:
        while first.isspace():
            line_number, first = line_number + 1, file.readline(_BLOCK_BYTES)
        dim = _count_numbers(first)
    if dim == 0 or not first:
        raise AspectumError(f"{path}, line {line_number}: expected a word and then its numbers.")

    count = 0
    rest = iter(lambda: file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES), b"")
    for text in chain([first], rest):
        lines = text.replace(b"\t", b" ").removesuffix(b"\n").split(b"\n")
        words, vectors = _parse_lines(path, lines, line_number, dim)
        line_number, count = line_number + len(lines), count + len(words)
        if words:
            yield words, vectors
    if promised is not None and count != promised:
        raise AspectumError(
            f"{path} is cut off or damaged: line 1 announces {promised:,} words, not {count:,}."
        )


def _count_numbers(line: bytes) -> int:
    count = 0
    for field in reversed(line.split()[1:]):
        try:
            float(field)
        except ValueError:
            break
        count += 1
    return count


def _parse_lines(path: Path, lines: list[bytes], first_number: int, dim: int) -> VectorChunk:
    import polars as pl

    def fault(number: int) -> AspectumError:
        return AspectumError(
            f"{path}, line {number}: expected a word and {dim} finite numbers. "
            "The file is damaged or cut off."
        )

    words, values, numbers = [], [], []
    for number, line in enumerate(map(bytes.rstrip, lines), first_number):
        if not line:
            continue
        word, _, rest = line.partition(b" ")
        if rest.count(b" ") != dim - 1:  # some words of GloVe 840B hold spaces
            word, *fields = line.rsplit(None, dim)
            if len(fields) < dim or _count_numbers(line) > dim:
                raise fault(number)
            rest = b" ".join(fields)
        words.append(word.decode(errors="replace"))
        values.append(rest)
        numbers.append(number)
    if not words:
        return [], np.empty((0, dim), np.float32)
    vectors = pl.read_csv(
        b"\n".join(values),
        has_header=False,
        separator=" ",
        quote_char=None,
        schema={str(column): pl.Float32 for column in range(dim)},
        ignore_errors=True,  # what is not a number becomes NaN, and is found below by its line
    ).to_numpy(order="c")
    finite = np.isfinite(vectors).all(axis=1)
    if not finite.all():
        raise fault(numbers[finite.argmin()])
    return words, vectors


def _read_binary(path: Path, start: bytes, rest: IO[bytes]) -> VectorChunk:
    require_gensim("A binary file of vectors")
    from gensim.models import KeyedVectors

    with tempfile.TemporaryDirectory() as folder:  # gensim reads paths, not streams
        with (plain := Path(folder, "vectors.bin")).open("wb") as copy:
            copy.write(start)
            shutil.copyfileobj(rest, copy)
        loaded = KeyedVectors.load_word2vec_format(plain, binary=True, unicode_errors="replace")
    words = [word for word in loaded.index_to_key if word is not None]  # None: a repeated word
    if not np.isfinite(loaded.vectors).all():
        raise AspectumError(f"{path} is damaged: it holds numbers that are not finite.")
    return words, loaded.vectors[: len(words)]
