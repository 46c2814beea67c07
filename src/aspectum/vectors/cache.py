"""Each source of vectors is imported once, whatever number of jobs asks for it."""

import logging
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from aspectum.errors import AspectumError
from aspectum.files import atomic_file, cache_folder, digest, draft_folder
from aspectum.settings import Settings
from aspectum.vectors.formats import read_vectors, zip_members
from aspectum.vectors.glove import find_glove, published_name
from aspectum.vectors.table import VectorChunk, WordVectors, write_vectors

log = logging.getLogger(__name__)

_PCA_WORDS = 100_000  # files list frequent words first, and those decide the components


class VectorSource(Settings, frozen=True):
    """A file, else a published set, else nothing: the model learns its own vectors."""

    name: str | None = None
    path: str | None = None

    def absolute(self) -> VectorSource:
        """The same source, from whatever folder it is opened."""
        return (
            VectorSource(path=str(Path(self.path).expanduser().absolute())) if self.path else self
        )


def open_vectors(source: VectorSource, dim: int | None = None) -> WordVectors | None:
    if source.path:
        vectors = _from_file(Path(source.path).expanduser(), dim)
    elif source.name:
        name = published_name(source.name, dim)
        vectors = _cached(name, name, lambda: read_vectors(find_glove(name), f"{name}.txt"))
    else:
        return None
    if dim is None or dim == vectors.dim:
        return vectors
    if dim > vectors.dim:
        raise AspectumError(f"embedding_dim={dim} is above the {vectors.dim} of {source.path}.")
    title = f"{source.path or source.name}, reduced to {dim} dimensions"
    return _cached([vectors.fingerprint, dim], title, lambda: _reduced(vectors, dim))


def cached_vectors(fingerprint: str) -> WordVectors | None:
    """The table with this content, if the cache has it whole."""
    if fingerprint.isalnum():
        with suppress(OSError, AspectumError):
            return WordVectors(cache_folder() / "vectors" / fingerprint)
    return None


def _from_file(path: Path, dim: int | None) -> WordVectors:
    if (path / "vectors.json").is_file():  # a table of ours, such as an exported model has
        return WordVectors(path)
    status = path.stat()
    members = zip_members(path)
    member = next((name for name in members if f".{dim}d." in name), members and members[0]) or None
    key = [str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns, member]
    title = f"{member} from {path}" if member else str(path)
    return _cached(key, title, lambda: read_vectors(path, member))


def _cached(key: object, title: str, blocks: Callable[[], Iterable[VectorChunk]]) -> WordVectors:
    root = cache_folder() / "vectors"
    pointer = root / "sources" / digest(key)  # holds the fingerprint of what the source gave

    def imported() -> WordVectors | None:
        return cached_vectors(pointer.read_text()) if pointer.is_file() else None

    if vectors := imported():
        return vectors
    pointer.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(root / "import.lock"):
        if vectors := imported():
            return vectors
        log.info("Importing %s into the cache; this happens once.", title)
        with draft_folder(root / "new") as draft:
            fingerprint = write_vectors(blocks(), draft)
            if cached_vectors(fingerprint) is None:
                shutil.rmtree(root / fingerprint, ignore_errors=True)
                draft.rename(root / fingerprint)
        with atomic_file(pointer) as note:
            note.write_text(fingerprint)
    return WordVectors(root / fingerprint)


def _reduced(vectors: WordVectors, dim: int) -> Iterator[VectorChunk]:
    from sklearn.decomposition import PCA

    vectors.verify()
    words, table = vectors.words(), vectors.table
    if len(words) < dim:
        raise AspectumError(
            f"PCA cannot find {dim} dimensions in the vectors of {len(words)} words."
        )
    pca = PCA(dim, svd_solver="covariance_eigh").fit(table[:_PCA_WORDS].astype("float64"))
    for start in range(0, len(words), _PCA_WORDS):
        rows = slice(start, start + _PCA_WORDS)
        yield words[rows], pca.transform(table[rows])
