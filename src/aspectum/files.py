"""Where files live, and writing that never leaves half of one."""

import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from aspectum.errors import AspectumError

_DRAFT_PREFIX, _DRAFT_SUFFIX = ".aspectum-", ".partial"


def cache_folder() -> Path:
    chosen = os.environ.get("ASPECTUM_CACHE") or platformdirs.user_cache_dir("aspectum")
    return Path(chosen).expanduser().absolute()


def data_folder() -> Path | None:
    chosen = os.environ.get("ASPECTUM_DATA")
    return Path(chosen).expanduser().absolute() if chosen else None


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: object) -> str:
    """A short name for a JSON-like value, the same in every process."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:16]


def read_json[T](path: Path, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except msgspec.DecodeError as error:
        raise AspectumError(f"{path} is damaged or cut off: {error}") from error


class _Versioned(msgspec.Struct):
    format_version: int


def read_versioned_json[T](path: Path, shape: type[T], newest: int) -> T:
    if (version := read_json(path, _Versioned).format_version) > newest:
        raise AspectumError(f"{path} has format version {version}; upgrade Aspectum to open it.")
    return read_json(path, shape)


def json_bytes(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def write_json(path: Path, value: Any) -> None:
    """Into a draft folder. Anywhere else, use `atomic_file`."""
    path.write_bytes(json_bytes(value))


def is_taken(folder: Path) -> bool:
    """Whether writing a folder here would replace something."""
    return folder.is_file() or (folder.is_dir() and any(folder.iterdir()))


@contextmanager
def draft_folder(target: Path, *, inside: bool = False) -> Iterator[Path]:
    """Yield a new, private folder beside or inside the target, which is removed afterwards.

    It is locked while in use, which is how the next run tells what a killed one left behind.
    Errors name the target.
    """
    from filelock import FileLock  # loads asyncio

    parent = target.resolve() if inside else target.resolve().parent
    try:
        parent.mkdir(parents=True, exist_ok=True)
        for folder in {parent, target.resolve().parent}:
            _remove_leftovers(folder)
        hidden = Path(tempfile.mkdtemp(_DRAFT_SUFFIX, _DRAFT_PREFIX, parent))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    draft = hidden / "draft"
    try:
        with FileLock(hidden / "lock"):
            draft.mkdir()
            yield draft
    except OSError as error:
        if error.errno and str(error.filename).startswith(str(hidden)):
            raise OSError(error.errno, error.strerror, str(target)) from error
        raise
    except AspectumError as error:
        error.args = (str(error).replace(str(draft), str(target)),)
        raise
    finally:
        shutil.rmtree(hidden, ignore_errors=True)


def _remove_leftovers(parent: Path) -> None:
    from filelock import FileLock

    for hidden in parent.glob(f"{_DRAFT_PREFIX}*{_DRAFT_SUFFIX}"):
        with suppress(OSError):  # a held lock times out, which is one too
            if (hidden / "lock").is_file() and (hidden / "draft").is_dir():
                with FileLock(hidden / "lock", timeout=0):
                    shutil.rmtree(hidden)


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to; it becomes `path` only if the block ends well."""
    check_replaceable(path)
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        yield path
        return
    with draft_folder(path) as folder:
        yield (draft := folder / path.name)
        replace_file(draft, path)


def check_replaceable(path: Path) -> None:
    if path.is_dir():
        raise AspectumError(f"{path} is a folder; give the name of a file to write.")
    # A rename needs no right to the file that it replaces, and root has every right.
    if path.is_file() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise AspectumError(f"{path} is read-only; write to another place, or make it writable.")


def replace_file(draft: Path, path: Path) -> None:
    """The new file is as private as the one that it replaces."""
    if (path := path.resolve()).is_file():
        with suppress(OSError, AttributeError):  # only root may give a file away; Windows cannot
            os.chown(draft, -1, path.stat().st_gid)
            os.chown(draft, path.stat().st_uid, -1)
        shutil.copymode(path, draft)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)
