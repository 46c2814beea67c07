"""What a command may write over: never an input or a model, and in a folder only its own files.

A name proves nothing. So a folder that Aspectum fills gets a ledger with the checksum of each file
written there, and a file that is not in it, or has changed since, is the user's.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import xxhash

from aspectum.errors import AspectumError
from aspectum.files import (
    atomic_file,
    check_replaceable,
    draft_folder,
    is_taken,
    json_bytes,
    read_json,
    replace_file,
    write_json,
)

Kind = Literal["model", "run", "analysis", "report", "comparison", "plots"]
Ledger = dict[str, dict[str, list[str]]]  # kind -> file -> the checksums that it may have

LEDGER = ".aspectum.json"

# The file that says a folder is whole comes first. A model or a report may have more.
_USUAL: dict[Kind, list[str]] = {
    "model": [
        "model.json",
        *(
            f"{part}{name}"
            for part in ("", "tagger/")
            for name in (
                *("words.json", "weights.safetensors", "head.safetensors", "backbone.safetensors"),
                *("encoder/config.json", "encoder/model.safetensors", "encoder/tokenizer.json"),
            )
        ),
        *(f"vectors/{name}" for name in ("vectors.json", "words.json", "table.f32", "index.u64")),
    ],
    "run": [
        *("run.json", "metrics.json", "config.yaml", "predictions.csv", "search.csv", "search.png"),
        *(
            f"{n}.png"
            for n in ("confusion", "curves", "learning", "clouds", "strongest", "vectors")
        ),
    ],
    "analysis": [
        *("report.html", "aspects.csv", "predictions.csv", "skipped.csv", "columns.json"),
        *("summary.csv", "changes.csv"),
    ],
    "report": ["report.html", "report.md", "results.tex", "results.csv", "table.tex"],
    "comparison": ["comparison.html", "differences.csv", "slices.csv"],
    "plots": ["spectrum.png", "layout.png"],
}
# Versions up to 0.2.0 kept no ledger. Their files are known by how they begin.
_WITHOUT_LEDGER: dict[Kind, dict[str, bytes]] = {
    "model": {"model.json": rb'{\s*"format_version": ?1,\s*"aspectum_version"'},
    "run": {"run.json": rb'{\s*"format_version": ?1,\s*"fingerprint"'},
    "analysis": {
        "report.html": rb"<!doctype html>.*default-src 'none'.*<title>(What t|T)he reviews in",
        "aspects.csv": rb"row,aspect,start,end,prediction,confidence,(p_[^,]*,)+topic,sentence\n",
        "predictions.csv": rb"row,prediction,confidence,(p_[^,]*,)+score,product,rating,text\n",
        "skipped.csv": rb"row,\w+_in_file,reason\n",
    },
    "report": {
        "report.html": rb"<!doctype html>.*default-src 'none'.*<title>Results<",
        "report.md": rb"# Results\s+Scores are percentages",
        "results.tex": rb"% Needs \\usepackage{booktabs}",
        "results.csv": rb"data,model,seeds,dev_accuracy_mean",
    },
    "plots": {  # by their width and height
        "spectrum.png": rb"\x89PNG.{12}\0\0\x02\xd0\0\0\x01\xe0.*Matplotlib",
        "layout.png": rb"\x89PNG.{12}\0\0\x04\xb0\0\0\x02\x1c.*Matplotlib",
    },
}


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    kind: Kind
    inputs: Sequence[Path] = ()  # of the command: files, and folders such as a model's

    def check(self, names: Iterable[str] | None = None) -> dict[str, str]:
        """Refuse now what would fail once the work is done. Returns what may be replaced."""
        _refuse_models(self.path, itself=self.kind != "model")
        if self.path.exists() and not self.path.is_dir():
            raise AspectumError(f"{self.path} is a file; give the name of a folder.")
        _refuse_unwritable(self.path)
        own = self._own_files()
        for name in sorted({*(_USUAL[self.kind] if names is None else names), *own}):
            if os.path.lexists(path := self.path / name):
                _refuse_inputs(path, self.inputs)
                if name not in own:
                    raise AspectumError(
                        f"{path} is not an earlier {self.kind}'s, or has been changed since, and "
                        "would be lost. Move it away, or choose another folder."
                    )
                check_replaceable(path)
        return own

    @property
    def was_filled(self) -> bool:
        """Whether it holds, or held, this kind of output."""
        return self.kind in _ledger(self.path) or bool(self._own_files())

    @contextmanager
    def filling(self) -> Iterator[Path]:
        """Yield an empty folder, whose files replace the earlier ones if the block ends well."""
        appears_whole = self.kind in ("model", "run") and not self.path.is_dir()
        with draft_folder(self.path, inside=not appears_whole) as draft:
            yield draft
            self._publish(draft)

    def _publish(self, draft: Path) -> None:
        files = filter(Path.is_file, draft.rglob("*"))
        new = {path.relative_to(draft).as_posix(): [_checksum(path)] for path in files}
        old, ledger, marker = self.check(new), _ledger(self.path), _USUAL[self.kind][0]
        if not self.path.exists():
            write_json(draft / LEDGER, {self.kind: new})
            draft.rename(self.path.resolve())
            return

        def record(entries: dict[str, list[str]]) -> None:
            with atomic_file(self.path / LEDGER) as path:
                path.write_bytes(json_bytes(ledger | {self.kind: entries}))

        # In this order, a kill leaves a folder that is still ours and does not pass for whole.
        record(new | {name: [checksum, *new.get(name, [])] for name, checksum in old.items()})
        if marker in old:
            replace_file(draft / marker, self.path / marker)  # gives it the old one's mode
            (self.path / marker).replace(draft / marker)
        for name in old.keys() - new.keys():
            (self.path / name).unlink()
            with suppress(OSError):  # only an empty folder goes
                for parent in Path(name).parents[:-1]:
                    (self.path / parent).rmdir()
        for name in sorted(new, key=lambda name: name == marker):
            replace_file(draft / name, self.path / name)
        record(new)

    def _own_files(self) -> dict[str, str]:
        """With their checksums."""
        recorded = _ledger(self.path).get(self.kind)
        found = {
            name: _checksum(path)
            for name in (self._unrecorded_files() if recorded is None else recorded)
            if (path := self.path / name).is_file()
            and path.resolve() == self.path.resolve() / name  # no link, and no way out
        }
        return {
            name: each for name, each in found.items() if not recorded or each in recorded[name]
        }

    def _unrecorded_files(self) -> list[str]:
        starts = _WITHOUT_LEDGER.get(self.kind, {})
        names = [name for name in starts if _begins_with(self.path / name, starts[name])]
        if names and self.kind in ("model", "run"):
            return _USUAL[self.kind]
        if "report.md" in names:
            plots = re.findall(
                r"!\[]\(([\w-]+)\.png\)", (self.path / "report.md").read_text("utf-8")
            )
            names += [f"{plot}.{form}" for plot in plots for form in ("png", "pdf")]
        return names


def check_folder(folder: Path) -> None:
    """For one that only gets new folders, as a sweep's does."""
    _refuse_models(folder, itself=True)
    _refuse_unwritable(folder)


def check_new_folder(folder: Path) -> None:
    _refuse_models(folder, itself=False)
    if is_taken(folder):
        raise AspectumError(f"{folder} already exists; choose another folder.")


def check_files(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """For files that the user names, which may be replaced whoever wrote them."""
    written, read = list(filter(None, outputs)), list(filter(None, inputs))
    for index, path in enumerate(written):
        if path.exists() and not (path.is_file() or path.is_dir()):  # a pipe or a device
            continue
        if path.resolve() in [each.resolve() for each in written[:index]]:
            raise AspectumError(f"{path} is named for two outputs; give each its own file.")
        _refuse_models(path, itself=False)
        _refuse_inputs(path, read)
        real = path.resolve()
        if real.name == LEDGER or real.name in OutputFolder(real.parent, "run")._own_files():
            raise AspectumError(f"{path} is part of a run or a report; write to another file.")
        check_replaceable(path)
        _refuse_unwritable(real.parent)


def _refuse_inputs(path: Path, inputs: Iterable[Path]) -> None:
    for source in filter(Path.exists, inputs):
        if path.is_file() and path.samefile(source):
            raise AspectumError(f"{path} is the input; write to another place.")
        if path.is_file() and path.resolve().is_relative_to(source.resolve()):
            raise AspectumError(f"{path} is part of the input {source}; write to another place.")


def _refuse_models(path: Path, *, itself: bool) -> None:
    real = path.resolve()
    for folder in [real] * itself + list(real.parents):
        if _begins_with(folder / "model.json", rb'.*"aspectum_version"'):
            raise AspectumError(
                f"{path} would be written into a saved model; choose another place."
            )


def _refuse_unwritable(folder: Path) -> None:
    real = folder.resolve()
    nearest = next(each for each in (real, *real.parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        why = "is read-only" if nearest.is_dir() else "is a file"
        raise AspectumError(f"Cannot write to {folder}: {nearest} {why}.")


def _ledger(folder: Path) -> Ledger:
    return read_json(folder / LEDGER, Ledger) if (folder / LEDGER).is_file() else {}


def _begins_with(path: Path, pattern: bytes) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return re.match(pattern, file.read(4096), re.DOTALL) is not None


def _checksum(path: Path) -> str:
    hasher: Any = xxhash.xxh3_64
    with path.open("rb") as file:
        return hashlib.file_digest(file, hasher).hexdigest()
