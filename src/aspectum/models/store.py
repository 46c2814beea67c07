"""Finding a model's class, and opening a saved model."""

import importlib
import importlib.util
from pathlib import Path
from typing import Any

from aspectum.errors import AspectumError, describe
from aspectum.files import (
    digest,
    read_versioned_json,
    sha256,
)
from aspectum.models.base import Model
from aspectum.models.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    TAGGER_FOLDER,
    Manifest,
    StoredVectors,
)
from aspectum.models.neural.sequence.settings import TaggerSettings
from aspectum.models.seen import SeenTexts
from aspectum.settings import parse_settings
from aspectum.vectors.cache import cached_vectors, open_vectors
from aspectum.vectors.table import WordVectors


def model_class(kind: str) -> type[Model]:
    """The class for a kind. Only this package's modules are searched, whatever a file names."""
    for family in ("neural", "classical"):
        module = f"aspectum.models.{family}.{kind}"
        found = kind.isidentifier() and importlib.util.find_spec(module)
        if found and (model := getattr(importlib.import_module(module), "MODEL", None)):
            return model
    raise AspectumError(f"This release of Aspectum has no kind of model named '{kind}'.")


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
    manifest = read_versioned_json(path, Manifest, FORMAT_VERSION)
    kind = model_class(manifest.kind)
    settings = parse_settings(manifest.settings, kind.settings_type, str(path))
    model = kind(settings, _find_vectors(folder, manifest.vectors) if manifest.vectors else None)
    model.label_counts, model.has_aspects = manifest.label_counts, manifest.has_aspects
    model.temperature = manifest.temperature
    if manifest.vectors:
        model.vector_source = manifest.vectors.source
    try:
        model.load_state(folder)
        model.languages = ["English"] if manifest.languages is None else manifest.languages
        if manifest.format_version > 1:
            model.seen = SeenTexts.load(folder)
        if manifest.tagger:
            from aspectum.models.neural.sequence.tagging import Tagger  # loads torch

            shape: Any = TaggerSettings
            tagging = parse_settings(manifest.tagger, shape, str(path))
            model.tagger = tagger = Tagger(tagging, model.vectors)
            tagger.load(folder / TAGGER_FOLDER)
    except OSError as error:
        raise AspectumError(f"{folder} is incomplete: {describe(error)}") from error
    return model


def _find_vectors(folder: Path, wanted: StoredVectors) -> WordVectors:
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
