"""Finding a model's class, and keeping a model as a folder of data."""

import importlib
import importlib.util
from pathlib import Path
from typing import Any

import msgspec

import aspectum
from aspectum.errors import AspectumError, describe
from aspectum.files import (
    digest,
    draft_folder,
    is_taken,
    publish,
    read_versioned_json,
    sha256,
    write_json,
)
from aspectum.models.base import Model
from aspectum.models.neural.sequence.settings import TaggerSettings
from aspectum.settings import Positive, parse_settings
from aspectum.vectors.cache import VectorSource, cached_vectors, open_vectors
from aspectum.vectors.table import WordVectors

FORMAT_VERSION = 1
MANIFEST = "model.json"
_TAGGER = "tagger"


class _Vectors(msgspec.Struct):
    source: VectorSource
    dim: int
    fingerprint: str


class _Manifest(msgspec.Struct):
    format_version: int
    aspectum_version: str
    kind: str
    label_counts: dict[str, int]
    has_aspects: bool
    settings: dict[str, Any]
    vectors: _Vectors | None
    temperature: Positive = 1.0
    tagger: TaggerSettings | None = None


def model_class(kind: str) -> type[Model]:
    """The class for a kind. Only this package's modules are searched, whatever a file names."""
    for family in ("neural", "classical"):
        module = f"aspectum.models.{family}.{kind}"
        found = kind.isidentifier() and importlib.util.find_spec(module)
        if found and (model := getattr(importlib.import_module(module), "MODEL", None)):
            return model
    raise AspectumError(f"This release of Aspectum has no kind of model named '{kind}'.")


def save_model(model: Model, folder: Path) -> None:
    """Fill an empty folder. Pretrained vectors are referred to, not copied."""
    vectors = model.vectors
    manifest = _Manifest(
        FORMAT_VERSION,
        aspectum.__version__,
        type(model).__module__.split(".")[3],
        model.label_counts,
        model.has_aspects,
        msgspec.to_builtins(model.settings),
        _Vectors(model.vector_source, vectors.dim, vectors.fingerprint) if vectors else None,
        model.temperature,
        model.tagger.settings if model.tagger else None,
    )
    model.save_state(folder)
    if model.tagger:
        model.tagger.save(folder / _TAGGER)
    write_json(folder / MANIFEST, manifest)


def export_model(model: Model, folder: Path) -> None:
    """Save the model with its vectors, so that it needs nothing else."""
    if is_taken(folder):
        raise AspectumError(f"{folder} already exists; choose another folder.")
    with draft_folder(folder) as draft:
        save_model(model, draft)
        if model.vectors:
            model.vectors.copy_to(draft / "vectors")
        publish(draft, folder)


def _manifest_path(folder: Path) -> Path:
    if not (path := folder / MANIFEST).is_file():
        why = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise AspectumError(f"{folder} is not a saved model: {why}.")
    return path


def model_digest(folder: Path) -> str:
    """A short name for what a saved model has learned."""
    return digest(
        [sha256(p) for p in (_manifest_path(folder), *sorted(folder.glob("*.safetensors")))]
    )


def load_model(folder: Path) -> Model:
    path = _manifest_path(folder)
    manifest = read_versioned_json(path, _Manifest, FORMAT_VERSION)
    kind = model_class(manifest.kind)
    settings = parse_settings(manifest.settings, kind.settings_type, str(path))
    model = kind(settings, _find_vectors(folder, manifest.vectors) if manifest.vectors else None)
    model.label_counts, model.has_aspects = manifest.label_counts, manifest.has_aspects
    model.temperature = manifest.temperature
    if manifest.vectors:
        model.vector_source = manifest.vectors.source
    try:
        model.load_state(folder)
        if manifest.tagger:
            from aspectum.models.neural.sequence.tagging import Tagger  # loads torch

            model.tagger = tagger = Tagger(manifest.tagger, model.vectors)
            tagger.load(folder / _TAGGER)
    except OSError as error:
        raise AspectumError(f"{folder} is incomplete: {describe(error)}") from error
    return model


def _find_vectors(folder: Path, wanted: _Vectors) -> WordVectors:
    source = wanted.source.path or wanted.source.name
    problem = "other vectors are there now"
    try:
        if (folder / "vectors").is_dir():
            source, found = str(folder / "vectors"), WordVectors(folder / "vectors")
            if found.fingerprint == wanted.fingerprint:
                return found
        elif cached := cached_vectors(wanted.fingerprint):
            return cached
        elif (again := open_vectors(wanted.source, wanted.dim)) and (
            again.fingerprint == wanted.fingerprint
        ):
            return again
    except (AspectumError, OSError) as error:
        problem = describe(error).rstrip(".")
    raise AspectumError(
        f"{folder} needs the word vectors it was trained with, from {source} ({problem}). "
        "Put them back, or run `aspectum export` where it was trained for a self-contained copy."
    )
