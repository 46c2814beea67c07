"""IMDB's layout: `train/pos/*.txt` and so on, as folders or as their tar archive."""

import csv
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from gzip import BadGzipFile
from lzma import LZMAError
from pathlib import Path, PurePosixPath

from filelock import FileLock

from aspectum.data.table import Row, Table
from aspectum.errors import AspectumError, undecodable
from aspectum.files import cache_folder, digest, draft_folder, sha256
from aspectum.limits import MAX_ARCHIVE_BYTES

_SPLITS = ("train", "dev", "test")
_UNLABELLED = "unsup"
_HEADER = ["id", "text", "label"]


def review_files(folder: Path) -> list[Path]:
    """The texts in the folder's label folders or, if it has none, in itself."""
    labelled = [path for path in folder.glob("*/*.txt") if _is_review(path)]
    return sorted(labelled or filter(_is_review, folder.glob("*.txt")))


def _is_review(path: PurePosixPath | Path) -> bool:
    return path.parent.name != _UNLABELLED and not path.name.startswith(".")


def read(folder: Path, encoding: str) -> Table:
    if not (files := review_files(folder)):
        raise AspectumError(f"{folder} is a folder without .txt files, in it or in label folders.")

    def rows() -> Iterator[Row]:
        for number, path in enumerate(files, 1):
            name = path.relative_to(folder)
            yield (
                number,
                [name.as_posix(), _decoded(path.read_bytes(), encoding, path), name.parent.name],
            )

    return Table(folder, _HEADER, rows(), "file")


def _decoded(content: bytes, encoding: str, name: object) -> str:
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        raise undecodable(name, encoding) from error


def corpus_splits(path: Path, encoding: str) -> dict[str, Path]:
    """What to read for each split, if the path is a whole corpus; else nothing."""
    if path.is_dir():
        return {split: path / split for split in _SPLITS if (path / split).is_dir()}
    if not path.is_file() or not {".tar", ".tgz"} & {*path.suffixes}:
        return {}
    # Unpacking takes longer than most training, so each split is kept as a table.
    tables = cache_folder() / "corpora" / digest([sha256(path), encoding])
    tables.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{tables}.lock"):
        if not tables.is_dir():
            with draft_folder(tables) as draft:
                for split, rows in _archived_rows(path, encoding).items():
                    with (draft / f"{split}.csv").open("w", encoding=encoding, newline="") as file:
                        csv.writer(file).writerows([_HEADER, *sorted(rows)])
                draft.rename(tables)
    return {split: table for split in _SPLITS if (table := tables / f"{split}.csv").is_file()}


def _archived_rows(path: Path, encoding: str) -> dict[str, list[list[str]]]:
    """Members are only read, never extracted, so their names cannot reach the disk."""
    rows, size = defaultdict(list), 0
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                if (size := size + member.size) > MAX_ARCHIVE_BYTES:
                    raise AspectumError(
                        f"{path} unpacks to more than {MAX_ARCHIVE_BYTES >> 30} GB."
                    )
                name = PurePosixPath(member.name)
                if name.is_absolute() or ".." in name.parts:
                    raise AspectumError(f"{path} is refused: {member.name!r} leads out of it.")
                split, label = name.parent.parent.name, name.parent.name
                wanted = member.isfile() and name.suffix == ".txt" and split in _SPLITS
                if wanted and _is_review(name) and (file := archive.extractfile(member)):
                    text = _decoded(file.read(), encoding, f"{name} in {path}")
                    rows[split].append([f"{label}/{name.name}", text, label])
    except (tarfile.TarError, EOFError, LZMAError, zlib.error, BadGzipFile) as error:
        raise AspectumError(
            f"{path} is damaged or cut off: {str(error).splitlines()[0]}"
        ) from error
    if "train" not in rows:
        raise AspectumError(f"{path} holds no train/LABEL/*.txt files.")
    return rows
