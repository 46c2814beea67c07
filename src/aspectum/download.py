"""Files fetched from a pinned address and checked against their SHA-256."""

import logging
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from aspectum.errors import AspectumError
from aspectum.files import cache_folder, data_folder, sha256

log = logging.getLogger(__name__)


class RemoteFile(NamedTuple):
    place: str  # <set>/<original file name>, below ASPECTUM_DATA
    url: str
    sha256: str | None
    megabytes: float


def fetch(remote: RemoteFile, alternatives: str = "") -> Path:
    """The file from ASPECTUM_DATA, else from the cache, else downloaded into the cache."""
    folder = data_folder()
    if folder and (path := folder / remote.place).is_file():
        if remote.sha256 and sha256(path) != remote.sha256:
            raise AspectumError(
                f"{path} is not the published file: its SHA-256 differs. "
                f"Replace it with {remote.url}. {alternatives}".strip()
            )
        return path

    path = cache_folder() / "downloads" / remote.place
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.is_file() or (remote.sha256 and sha256(path) != remote.sha256):
            try:
                _download(remote, path)
            except OSError as error:
                where = f"{folder / remote.place}" if folder else f"DIR/{remote.place}"
                raise AspectumError(
                    f"Could not download {remote.url} ({error.strerror or error}). "
                    f"Save that file as {where}"
                    f"{'' if folder else ' and set ASPECTUM_DATA=DIR'}. {alternatives}".strip()
                ) from error
    return path


def _download(remote: RemoteFile, path: Path) -> None:
    """The library retries a broken connection. What has arrived is kept for the next command."""
    from huggingface_hub.file_download import http_get

    log.info("Downloading %s (%s MB) to %s", path.name, f"{remote.megabytes:,g}", path.parent)
    part = path.with_name(f"{path.name}.part")
    try:
        with part.open("ab") as file:
            http_get(remote.url, file, resume_size=file.tell(), displayed_filename=path.name)
    except Exception as error:  # its HTTP client, and so its errors, change between releases
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status == 416 or not part.stat().st_size:  # 416: nothing is left to resume
            part.unlink()
        reason = getattr(error, "strerror", None) or "the connection failed"
        raise OSError(f"HTTP {status}" if status else reason) from error
    if remote.sha256 and sha256(part) != remote.sha256:
        part.unlink()
        raise OSError("what arrived has the wrong SHA-256")
    part.replace(path)
