"""A table of word vectors on disk: memory-mapped, so that opening it costs next to nothing.

Each row has a checksum, which is compared when the row is read.
"""

import json
import shutil
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import xxhash

from aspectum.errors import AspectumError
from aspectum.files import atomic_file, cache_folder, json_bytes, read_json, write_json

VectorChunk = tuple[list[str], np.ndarray]  # words, and their vectors as (words, dim)

_STORAGE = (("table.f32", "<f4"), ("table.i8", "i1"))
_COMMON_WORDS = 30_000


class _Header(msgspec.Struct, omit_defaults=True):
    words: int
    dim: int
    fingerprint: str  # of the words and the numbers, whatever file they came from
    index_checksum: str | None = None  # 0.2.0 wrote none, nor any for the rows
    step: float | None = None  # if given, each number is kept in a byte, as a multiple of this


class WordVectors:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.is_cached = self.folder.parent == cache_folder() / "vectors"
        header = read_json(folder / "vectors.json", _Header)
        self.dim, self.fingerprint = header.dim, header.fingerprint
        self._step, (self._file, kind) = header.step, _STORAGE[header.step is not None]
        self._stored = _mapped(folder / self._file, kind, (header.words, header.dim))
        # Sorted hashes of the words, and their rows: a dict of two million words takes a second.
        index = _mapped(folder / "index.u64", "<u8", (2, header.words))
        self._hashes, self._rows = (row.data for row in index)  # plain ints, faster one by one
        if header.index_checksum is None:
            self._checksums = self._upgrade(header)
        else:
            self._checksums = _mapped(folder / "checksums.u32", "<u4", (1, header.words))[0]
        if xxhash.xxh3_64_hexdigest(index.data) != header.index_checksum:
            raise self._damaged()

    @property
    def table(self) -> np.ndarray:
        return self._stored * np.float32(self._step) if self._step else self._stored

    @cached_property
    def ranks(self) -> dict[str, int]:
        """The rows of the commonest words, which files list first."""
        return {word: row for row, word in enumerate(self.words()[:_COMMON_WORDS])}

    def _upgrade(self, header: _Header) -> np.ndarray | None:
        """Check a table without checksums whole. One in the cache gets them, for next time."""
        self.verify()
        header.index_checksum = xxhash.xxh3_64_hexdigest(_index(self.words()))
        if not self.is_cached:
            return None
        checksums = _checksums(self.table)
        for name, content in (
            ("checksums.u32", checksums.data),
            ("vectors.json", json_bytes(header)),
        ):
            with atomic_file(self.folder / name) as draft:
                draft.write_bytes(content)
        return checksums

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return WordVectors, (self.folder,)  # another process maps the same files

    def row(self, word: str) -> int | None:
        """The word's row in `table`, or that of its lower-case form."""
        key = _hash(word)
        place = bisect_left(self._hashes, key)
        if place < len(self._hashes) and self._hashes[place] == key:
            return self._rows[place]
        return None if word == word.lower() else self.row(word.lower())

    def read(self, rows: Sequence[int]) -> np.ndarray:
        """table[rows]. Through the map, each row would pull 64 kB of neighbours into memory."""
        if self._step:  # such a table is small
            vectors = self._stored[rows] * np.float32(self._step)
        else:
            vectors = np.empty((len(rows), self.dim), "<f4")
            with (self.folder / self._file).open("rb", buffering=0) as file:
                for vector, row in zip(vectors, rows, strict=True):
                    file.seek(row * vector.nbytes)
                    file.readinto(vector.data)
        if self._checksums is not None and (_checksums(vectors) != self._checksums[rows]).any():
            raise self._damaged()
        return vectors

    def verify(self) -> None:
        """Compare all the words and numbers with the fingerprint."""
        content = xxhash.xxh3_64()
        for name in (self._file, "words.json"):
            with (self.folder / name).open("rb") as file:
                while block := file.read(1 << 22):
                    content.update(block)
        if content.hexdigest() != self.fingerprint:
            raise self._damaged()

    def _damaged(self) -> AspectumError:
        fix = "Export the model again"
        if self.is_cached:
            (self.folder / "vectors.json").unlink(missing_ok=True)
            fix = "They are dropped from the cache: run the command again to import them anew"
        return AspectumError(f"The word vectors in {self.folder} are damaged. {fix}.")

    def lookup(self, words: Sequence[str]) -> np.ndarray:
        """The words' vectors, with zeros for those that have none."""
        rows = {index: row for index, row in enumerate(map(self.row, words)) if row is not None}
        vectors = np.zeros((len(words), self.dim), np.float32)
        vectors[list(rows)] = self.read(list(rows.values()))
        return vectors

    def words(self) -> list[str]:
        return read_json(self.folder / "words.json", list[str])

    def copy_to(self, folder: Path) -> None:
        self.verify()
        folder.mkdir()
        for path in self.folder.iterdir():  # not with their modes: a package's may be read-only
            shutil.copyfile(path, folder / path.name)


def write_vectors(blocks: Iterable[VectorChunk], folder: Path, step: float | None = None) -> str:
    """Fill an empty folder with a table and return its fingerprint. `step` rounds it to bytes."""
    words: list[str] = []
    content, dim, (name, kind) = xxhash.xxh3_64(), 0, _STORAGE[step is not None]
    with (folder / name).open("wb") as file, (folder / "checksums.u32").open("wb") as sums:
        for block_words, vectors in blocks:
            stored = (vectors / step).round().clip(-127, 127) if step else vectors
            numbers = np.ascontiguousarray(stored, kind)
            file.write(numbers.data)
            sums.write(_checksums(numbers * np.float32(step) if step else numbers).data)
            content.update(numbers.data)
            words += block_words
            dim = numbers.shape[1]
    listing = json.dumps(words).encode()
    content.update(listing)
    (folder / "words.json").write_bytes(listing)
    (folder / "index.u64").write_bytes(index := _index(words))
    header = _Header(len(words), dim, content.hexdigest(), xxhash.xxh3_64_hexdigest(index), step)
    write_json(folder / "vectors.json", header)
    return content.hexdigest()


def _index(words: Sequence[str]) -> bytes:
    hashes = np.fromiter(map(_hash, words), "<u8", len(words))
    rows = hashes.argsort(kind="stable")  # stable: a word listed twice keeps its first vector
    return np.stack([hashes[rows], rows.astype("<u8")]).tobytes()


def _checksums(vectors: np.ndarray) -> np.ndarray:
    """Odd factors let no single number change unnoticed, and a row of zeros does not give 0."""
    factors = np.arange(1, 2 * vectors.shape[1], 2, dtype=np.uint32) * np.uint32(0x9E3779B1)
    return ~np.einsum("wd,d->w", vectors.view("<u4"), factors).astype("<u4")


def _hash(word: str) -> int:
    return xxhash.xxh3_64_intdigest(word.encode(errors="replace"))


def _mapped(path: Path, dtype: str, shape: tuple[int, int]) -> np.ndarray:
    if min(shape) < 1 or path.stat().st_size != shape[0] * shape[1] * np.dtype(dtype).itemsize:
        raise AspectumError(f"{path} is damaged or cut off.")
    return np.asarray(np.memmap(path, dtype, "r", shape=shape))
